#include "cbor/resolve/references.hpp"

#include "cbor/wire/skipper.hpp"
#include "cbor/wire/tags.hpp"

namespace cborseek {

class References::Scan {
 public:
  Scan(References& result, Reader& in, uint64_t item)
      : result_(result), in_(in), item_{item, skip(in, item)} {}

  void run() {
    forEachHead(in_, item_, [this](uint64_t offset, const Head& head) { visit(offset, head); });
    while (!open_.empty()) closeSpace();
    result_.tabular_ &= result_.spaces_.size() == 1 && result_.stretches_[0].offset == item_.begin;
  }

 private:
  // Finding where a namespace ends skips it, so each level of them costs a pass over its bytes.
  static constexpr size_t kMostNestedSpaces = 32;

  struct OpenSpace {
    size_t number;
    uint64_t end;
    std::vector<uint64_t> strings;
    std::vector<bool> used;
  };

  void visit(uint64_t offset, const Head& head) {
    while (!open_.empty() && offset >= open_.back().end) closeSpace();
    if (head.indefinite) result_.tabular_ = false;
    else if (head.isString()) number(offset, head.argument);
    else if (head.isTag(tag::kStringRef)) markUsed(readHead(in_, offset + head.size));
    else if (head.isTag(tag::kStringSpace)) openSpace(offset);
    else if (head.isTag(tag::kShapedMap)) noteKeySet(offset + head.size);
  }

  void number(uint64_t offset, uint64_t length) {
    if (open_.empty() || length < leastNumberedLength(open_.back().strings.size())) return;
    open_.back().strings.push_back(offset);
    open_.back().used.push_back(false);
  }

  // A bad reference is left for whoever reads it, so it costs no other value.
  void markUsed(const Head& index) {
    if (open_.empty() || index.kind != Kind::Unsigned) return;
    if (index.argument < open_.back().used.size()) open_.back().used[index.argument] = true;
  }

  void openSpace(uint64_t offset) {
    if (open_.size() == kMostNestedSpaces)
      failLimit("the nesting of string namespaces", "fixed", kMostNestedSpaces, offset);
    open_.push_back(
        {result_.spaces_.size(), offset == item_.begin ? item_.end : skip(in_, offset), {}, {}});
    result_.stretches_.push_back({offset, open_.back().number});
    result_.spaces_.emplace_back();
  }

  void closeSpace() {
    const OpenSpace space = std::move(open_.back());
    open_.pop_back();
    for (size_t index = 0; index < space.used.size(); ++index) {
      if (space.used[index]) result_.spaces_[space.number].push_back({index, space.strings[index]});
    }
    result_.stretches_.push_back({space.end, {}});
    if (!open_.empty()) result_.stretches_.back().space = open_.back().number;
  }

  void noteKeySet(uint64_t content) {
    const Head array = readHead(in_, content);
    if (!array.isDefinite(Kind::Array) || array.argument == 0) return;
    if (readHead(in_, content + array.size).kind != Kind::Array) return;
    if (result_.keySets_.size() == kMaxKeySets) {
      failLimit("the number of key sets in one item", "shapedMaps", kMaxKeySets, content);
    }
    result_.keySets_.push_back(content + array.size);
  }

  References& result_;
  Reader& in_;
  Span item_;
  std::vector<OpenSpace> open_;
};

References::References(std::vector<StringPointer> pointers, std::vector<uint64_t> keySets)
    : stretches_{{0, 0}}, keySets_(std::move(keySets)) {
  spaces_.push_back(std::move(pointers));
}

References::References(Reader& in, uint64_t item) : scanned_(true) { Scan(*this, in, item).run(); }

std::optional<uint64_t> References::string(uint64_t index, uint64_t at) const {
  const auto after = std::ranges::upper_bound(stretches_, at, {}, &Stretch::offset);
  const std::optional<size_t> space = after == stretches_.begin() ? std::nullopt : after[-1].space;
  if (!space) return {};

  const std::vector<StringPointer>& pointers = spaces_[*space];
  const auto found = std::ranges::lower_bound(pointers, index, {}, &StringPointer::index);
  if (found == pointers.end() || found->index != index || found->offset >= at) return {};
  return found->offset;
}

std::optional<uint64_t> References::keySet(uint64_t index, uint64_t at) const {
  if (index >= keySets_.size() || keySets_[index] >= at) return {};
  return keySets_[index];
}

}  // namespace cborseek
