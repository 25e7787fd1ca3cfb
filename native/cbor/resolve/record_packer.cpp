#include "cbor/resolve/record_packer.hpp"

#include <unordered_map>

#include "cbor/wire/skipper.hpp"
#include "cbor/wire/tags.hpp"
#include "cbor/wire/utf8.hpp"

namespace cborseek {
namespace {

// Past these, a map is data keyed by name and not a kind of record.
constexpr size_t kMostKeyBytes = size_t{16} << 10;
constexpr unsigned kDeepest = 64;

struct KeySet {
  uint64_t id;
  bool defined;
};

// A map's keys are known only at its end, and its definition must precede those of the maps inside
// it. So one pass finds each map's key set, and a second writes.
class RecordPacker {
 public:
  RecordPacker(Reader& in, const Dictionary& known) : in_(in) {
    for (uint64_t id = tag::kFirstRecordId + tag::kRecordIds; id-- > tag::kFirstRecordId;) {
      const std::optional<Dictionary::Meaning> meaning = known.find(id, UINT64_MAX);
      if (meaning) sets_.emplace(asText(meaning->keys->encoded()), KeySet{id, true});
      else unusedIds_.push_back(id);
    }
  }

  // Returns the offset after the item.
  uint64_t pack(uint64_t offset, Buffer& out) {
    edits_.clear();
    const uint64_t end = plan(offset, 0);
    for (const Edit& edit : edits_) {
      if (maps_[edit.map] == nullptr) continue;
      in_.appendTo(out, {offset, edit.span.begin});
      if (edit.isHead) appendRecordHead(out, *maps_[edit.map], edit.span.begin);
      offset = edit.span.end;
    }
    in_.appendTo(out, {offset, end});
    maps_.clear();
    return end;
  }

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };
  using Sets = std::unordered_map<std::string, KeySet, Hash, std::equal_to<>>;

  // The head or a key of a map, which goes if that map becomes a record.
  struct Edit {
    Span span;
    size_t map;
    bool isHead;
  };

  uint64_t plan(uint64_t offset, unsigned depth) {
    const Head head = readHead(in_, offset);
    // A tag may give its content a meaning that depends on the bytes, as string references do.
    if (head.indefinite || head.kind == Kind::Tag || depth == kDeepest) return skip(in_, offset);
    if (head.kind == Kind::Map) return planMap(head, offset, depth);

    offset += head.size;
    if (head.isString()) {
      in_.require(offset, head.argument);
      return offset + head.argument;
    }
    if (head.kind == Kind::Array)
      for (uint64_t i = 0; i < head.argument; ++i) offset = plan(offset, depth + 1);
    return offset;
  }

  uint64_t planMap(const Head& head, uint64_t offset, unsigned depth) {
    const size_t map = maps_.size();
    const size_t keysAt = keys_.size();
    maps_.push_back(nullptr);
    edits_.push_back({{offset, offset + head.size}, map, true});
    offset += head.size;

    bool fit = true;
    for (uint64_t i = 0; i < head.argument; ++i) {
      const Head key = readHead(in_, offset);
      fit = fit && key.isDefinite(Kind::Text) && key.argument <= kMostKeyBytes &&
            keys_.size() - keysAt <= kMostKeyBytes;
      const Span span{offset, fit ? offset + key.size + key.argument : skip(in_, offset)};
      if (fit) {
        keys_.append(in_.read(span.begin, span.size()));
        edits_.push_back({span, map, false});
      }
      offset = plan(span.end, depth + 1);
    }
    if (fit) maps_[map] = setFor(keys_.view().subspan(keysAt), head.argument);
    keys_.truncate(keysAt);
    return offset;
  }

  Sets::value_type* setFor(ByteView keys, uint64_t count) {
    if (const auto known = sets_.find(asText(keys)); known != sets_.end()) return &*known;
    if (unusedIds_.empty() || !areDistinctText(keys, count)) return nullptr;
    const KeySet set{unusedIds_.back(), false};
    unusedIds_.pop_back();
    return &*sets_.emplace(asText(keys), set).first;
  }

  // A fault in a definition would spread to every record that uses it.
  static bool areDistinctText(ByteView keys, uint64_t count) {
    const MemorySource source(keys);
    Reader in(source);
    std::vector<std::string_view> names;
    forEachHead(in, {0, keys.size()}, [&](uint64_t offset, const Head& key) {
      const ByteView name = keys.subspan(offset + key.size, key.argument);
      if (utf8::isValid(name)) names.push_back(asText(name));
    });
    std::ranges::sort(names);
    return names.size() == count && std::ranges::adjacent_find(names) == names.end();
  }

  void appendRecordHead(Buffer& out, Sets::value_type& entry, uint64_t mapAt) {
    auto& [keys, set] = entry;
    const uint64_t count = readHead(in_, mapAt).argument;
    if (std::exchange(set.defined, true)) {
      appendHead(out, Kind::Tag, set.id);
      return appendHead(out, Kind::Array, count);
    }
    appendHead(out, Kind::Tag, tag::kRecordDefinition);
    appendHead(out, Kind::Array, 2 + count);
    appendHead(out, Kind::Unsigned, set.id);
    appendHead(out, Kind::Array, count);
    out.append(keys);
  }

  Reader& in_;
  Sets sets_;
  // The lowest is last.
  std::vector<uint64_t> unusedIds_;
  // Of the item at hand, in the order of their bytes. A map that stays a map has no set.
  std::vector<Sets::value_type*> maps_;
  std::vector<Edit> edits_;
  // The keys so far of each map that is open.
  Buffer keys_;
};

}  // namespace

Buffer packRecords(ByteView items, const Dictionary& known) {
  const MemorySource source(items);
  Reader in(source);
  RecordPacker packer(in, known);
  Buffer out;
  out.room(items.size());
  for (uint64_t offset = 0; offset < items.size();) offset = packer.pack(offset, out);
  return out;
}

}  // namespace cborseek
