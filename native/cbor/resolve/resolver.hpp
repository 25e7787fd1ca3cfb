#pragma once

#include <unordered_map>

#include "base/stack.hpp"
#include "cbor/resolve/definitions.hpp"
#include "cbor/resolve/value.hpp"

namespace cborseek {

// The resolver seam: turns a place into a value, seeing through string references, shapes, record
// tags, keywords and tag 55799. It also holds the budgets of whoever walks the value. One per
// thread.
class Resolver {
 public:
  // Counts one level of nesting while it lives.
  class Level {
   public:
    Level(Resolver& resolver, uint64_t offset) : depth_(resolver.depth_) {
      const uint32_t most = resolver.limits_.maxDepth;
      if (depth_ >= most) [[unlikely]]
        failLimit("nesting", "maxDepth", most, offset);
      guardStack(depth_, offset);
      ++depth_;
    }
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;
    ~Level() { --depth_; }

   private:
    uint32_t& depth_;
  };

  Resolver(Reader in, Definitions& definitions, const Limits& limits)
      : in_(std::move(in)), definitions_(&definitions), limits_(limits) {}

  Reader& reader() { return in_; }
  const Limits& limits() const { return limits_; }
  uint32_t depth() const { return depth_; }
  uint64_t item() const { return item_; }

  // Starts an operation within the top-level item at this offset, with a fresh expansion budget.
  void enter(uint64_t item) {
    if (item != item_) references_.reset();
    item_ = item;
    expansion_ = 0;
    if (keyLists_.size() + retired_.size() > kKeptKeyLists) [[unlikely]]
      forgetKeyLists();
  }

  // For an owner of the dictionary who has changed what it says of bytes already scanned.
  void forgetRecords() { records_.clear(); }

  // The offsets at which the record ids resolved since the last call mean what they did then.
  Span takeReliance() { return std::exchange(reliance_, {0, UINT64_MAX}); }

  // Constant time, but for the first reference in an item whose frame has no table for it.
  CBORSEEK_INLINE Value resolve(Place place) {
    if (!place.isPlain()) [[unlikely]]
      return resolveWithin(place);
    const Head head = readHead(in_, place.offset);
    return head.kind == Kind::Tag ? resolveTag(head, place.offset) : plainValue(head, place.offset);
  }

  // What navigation descends into: the argument of a named object (tag 27), the map under tag 259,
  // a typed array as an array of cells, or the content of one of `structuralTags`. Else `value`.
  Value open(Value value, std::span<const uint64_t> structuralTags = {});

  // The keys that a record's tag stands for at an offset. Valid until the next `enter`.
  const KeyList& keysOfRecord(uint64_t id, uint64_t at);

  // The content of a string, and the offset after it. Valid until the next read or call.
  struct Content {
    ByteView bytes;
    uint64_t end;
  };
  CBORSEEK_INLINE Content content(const Value& string) {
    if (string.indefinite) [[unlikely]]
      return joinedContent(string);
    return {in_.read(string.body, string.argument), string.end};
  }

  // The key at `offset`, which moves past it. Valid until the next read or call.
  CBORSEEK_INLINE Key key(uint64_t& offset) {
    const unsigned length = in_.byte(offset) - unsigned{initialByte(Kind::Text, 0)};
    if (length >= 24) [[unlikely]]
      return normalizedKey(offset);
    const Key key(in_.read(offset, 1 + length), Key::Type::Text, 1);
    offset += 1 + length;
    return key;
  }

  // Room for whoever makes a value of what is stored, such as the digits of a decimal.
  Buffer& scratch() { return scratch_; }

  // Counts bytes that a reference or a shared key adds to the value being walked.
  void expand(uint64_t bytes, uint64_t offset) {
    expansion_ += bytes;
    if (expansion_ > limits_.maxExpansion) [[unlikely]] {
      failLimit("the expansion of references and shapes", "maxExpansion", limits_.maxExpansion,
                offset);
    }
  }

 private:
  friend class KeyResolver;

  static constexpr size_t kKeptKeyLists = 1024;

  CBORSEEK_INLINE Value plainValue(const Head& head, uint64_t offset) const {
    Value value{head};
    value.head = offset;
    value.body = offset + head.size;
    if (head.isString()) {
      in_.require(value.body, head.argument);
      if (!head.indefinite) value.end = value.body + head.argument;
    } else if (!head.isContainer() && head.kind != Kind::Tag) {
      value.end = value.body;
    }
    return value;
  }

  CBORSEEK_INLINE Value definiteArray(uint64_t offset, const char* otherwise) {
    const Head head = readHead(in_, offset);
    if (!head.isDefinite(Kind::Array)) fail(code::kBadTagContent, otherwise, offset);
    return plainValue(head, offset);
  }

  Value resolveWithin(Place place);
  Value resolveTag(Head head, uint64_t offset);
  Value stringReference(uint64_t offset, uint64_t content);
  Value identifier(const Value& tag);
  Value shapedArray(uint64_t content);
  Value shapedMap(uint64_t content);
  Value recordDefinition(uint64_t content);
  Value record(const Value& tag);
  Value cells(const Value& tag);

  template <class Find>
  std::optional<uint64_t> findReference(Find find);
  const KeyList& keyList(uint64_t offset);
  void forgetKeyLists();

  Content joinedContent(const Value& string);
  Key normalizedKey(uint64_t& offset);
  uint64_t appendNormalKey(uint64_t offset, Buffer& out);

  Reader in_;
  Definitions* definitions_;
  Limits limits_;
  uint64_t item_ = 0;
  uint64_t expansion_ = 0;
  uint32_t depth_ = 0;
  std::shared_ptr<const References> references_;
  std::unordered_map<uint64_t, std::unique_ptr<const KeyList>> keyLists_;
  // By record id. A meaning that is replaced stays in `retired_`, since a value may still use it.
  std::vector<Dictionary::Meaning> records_;
  std::vector<std::shared_ptr<const KeyList>> retired_;
  Span reliance_{0, UINT64_MAX};
  Buffer joined_;
  Buffer key_;
  Buffer scratch_;
};

// A resolver over bytes that stand alone, such as the argument of a call.
class BytesResolver {
 public:
  explicit BytesResolver(ByteView bytes, const Limits& limits = {})
      : source_(bytes), resolver_(Reader(source_), definitions_, limits) {}

  Resolver& operator*() { return resolver_; }
  Resolver* operator->() { return &resolver_; }

 private:
  MemorySource source_;
  Definitions definitions_;
  Resolver resolver_;
};

// A resolver over a key that is itself a container or a tag. It spends its map's budgets.
class KeyResolver : public BytesResolver {
 public:
  KeyResolver(Resolver& outer, Key key)
      : BytesResolver(key.encoded(), outer.limits()), outer_(outer) {
    (*this)->depth_ = outer.depth_;
    (*this)->expansion_ = outer.expansion_;
  }
  ~KeyResolver() { outer_.expansion_ = (*this)->expansion_; }

 private:
  Resolver& outer_;
};

}  // namespace cborseek
