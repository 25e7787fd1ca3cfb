#include "tools/edit/field_tree.hpp"

#include "cbor/resolve/children.hpp"

namespace cborseek {
namespace {

constexpr size_t kFewKeys = 32;

// A text key and the keyword of the same name get the same value.
size_t hashOfName(Key key) {
  return std::hash<std::string_view>()(key.isNamed() ? key.name() : asText(key.encoded()));
}

}  // namespace

FieldTree::FieldTree(ByteView bytes) : bytes_(bytes) {}

size_t FieldTree::size() const { return entries_.size(); }

const Value& FieldTree::open() {
  if (value_) return *value_;
  BytesResolver resolver(bytes_, {.maxDepth = kDepthCeiling});
  const Value& value = value_.emplace(resolver->open(resolver->resolve({})));
  end_ = value.body;
  if (!value.isContainer() || value.arrangement != Arrangement::Plain) return value;
  entries_.reserve(std::min<uint64_t>(value.argument, bytes_.size()));
  for (Children children(*resolver, value); children.next(); end_ = children.offset()) {
    const size_t keyAt = keys_.size();
    if (value.kind == Kind::Map) keys_.append(children.key().encoded());
    const uint64_t valueAt = children.offset();
    children.skipValue();
    entries_.push_back({bytes_.subspan(end_, valueAt - end_),
                        {keyAt, keys_.size()},
                        FieldTree(bytes_.subspan(valueAt, children.offset() - valueAt))});
  }
  return value;
}

FieldTree& FieldTree::operator[](size_t entry) { return entries_[entry].value; }

void FieldTree::findKey(Key wanted, std::vector<size_t>& found) {
  const auto keyOf = [&](size_t entry) {
    const Span span = entries_[entry].normalKey;
    return Key(keys_.view().subspan(span.begin, span.size()));
  };
  const auto first = std::ssize(found);
  const auto offer = [&](size_t entry) {
    if (!entries_[entry].isRemoved && matchOf(keyOf(entry), wanted) != KeyMatch::None)
      found.push_back(entry);
  };
  if (size() <= kFewKeys) {
    for (size_t entry = 0; entry < size(); ++entry) offer(entry);
  } else {
    while (byName_.size() < size())
      byName_.emplace(hashOfName(keyOf(byName_.size())), byName_.size());
    for (auto [same, end] = byName_.equal_range(hashOfName(wanted)); same != end; ++same)
      offer(same->second);
  }
  std::ranges::sort(found.begin() + first, found.end(), {}, [&](size_t entry) {
    return std::pair(matchOf(keyOf(entry), wanted) != KeyMatch::Exact, entry);
  });
}

void FieldTree::remove(size_t entry) { entries_[entry].isRemoved = true; }

void FieldTree::add(ByteView key, ByteView value) {
  keys_.append(key);
  entries_.push_back({key, {keys_.size() - key.size(), keys_.size()}, FieldTree(value)});
}

void FieldTree::write(Buffer& out) const {
  if (!value_ || entries_.empty()) return out.append(bytes_);
  const auto count = static_cast<uint64_t>(std::ranges::count(entries_, false, &Entry::isRemoved));
  const bool keepsHead = value_->indefinite || count == value_->argument;
  out.append(bytes_.first(keepsHead ? value_->body : value_->head));
  if (!keepsHead) appendHead(out, value_->kind, count);
  for (const Entry& entry : entries_) {
    if (entry.isRemoved) continue;
    out.append(entry.key);
    entry.value.write(out);
  }
  out.append(bytes_.subspan(end_));
}

}  // namespace cborseek
