#pragma once

#include <array>

#include "cbor/resolve/children.hpp"
#include "read/tape/heap_cost.hpp"
#include "read/tape/key_sets.hpp"
#include "read/tape/known_texts.hpp"
#include "read/tape/tape.hpp"

namespace cborseek {

struct DecodeOptions {
  bool replaceInvalidUtf8 = false;
  // Duplicate keys are an error, where otherwise the first wins.
  bool strict = false;
  bool preserveKeywords = false;
};

// Decodes values onto a tape, checking all that skipping leaves unchecked but the content of the
// tags that JavaScript interprets.
class TapeWriter {
 public:
  // Each `write` starts a new tape. This overload returns the offset after the value.
  uint64_t write(Resolver& resolver, const Place& place, DecodeOptions options);
  // `offset` is for errors.
  void write(Resolver& resolver, Key key, uint64_t offset, DecodeOptions options);

  // A tape of one array, whose elements are added one by one. `add` returns the offset after each.
  void startList(Resolver& resolver, DecodeOptions options) { start(resolver, 0, options); }
  uint64_t add(Resolver& resolver, const Place& place);
  void addUndefined() { children_.push_back(Tape::pack(Op::Simple, simple::kUndefined)); }
  // A list should fit the processor's cache, and die young.
  bool isBatchFull() const { return heapCost() >= uint64_t{128} << 10; }
  void endList() { tape_.set(0, tape_.body(Op::Array, {children_.size()}, children_)); }

  const Tape& tape() const { return tape_; }
  // About the most of the JavaScript heap that the value can take.
  uint64_t heapCost() const {
    return built_ + tape_.words().size() / sizeof(uint32_t) * heap::kWord + tape_.narrow().size() +
           tape_.wide().size();
  }

  const KeySets& keySets() const { return keySets_; }
  const KnownTexts& knownTexts() const { return knownTexts_; }
  // Whether it would gain by `forget`, which numbers key sets and texts anew.
  bool stale() const { return keySets_.full() || knownTexts_.stale(); }
  void forget();

 private:
  class MapWriter;
  using Word = Tape::Word;

  struct Written {
    // The offset after the value.
    uint64_t end;
    Word word;
  };

  // The key set that a `KeyList` was found to be.
  struct KnownList {
    uint64_t list = 0;
    KeySets::Id set = KeySets::kEmpty;
  };

  void start(Resolver& resolver, uint64_t offset, DecodeOptions options);
  Written value(Resolver& resolver, uint64_t offset);
  Written value(Resolver& resolver, const Place& place);
  Written loadedValue(Resolver& resolver, const uint8_t* bytes, uint64_t offset);
  const uint8_t* plainValue(const uint8_t* bytes, Word& word);
  Written otherValue(Resolver& resolver, const uint8_t* bytes, uint64_t offset);
  size_t plainEntries(ByteView bytes, KeySets::Id& set, size_t& slot, size_t end);
  Written resolved(Resolver& resolver, const Place& place);
  Word scalar(const Head& head);
  Written composite(Resolver& resolver, const Value& value, bool asMap = false);
  Written string(Resolver& resolver, const Value& string);
  Written smallMap(Resolver& resolver, uint64_t head, uint64_t body, uint64_t count);
  Written smallList(Resolver& resolver, Op op, uint64_t header, uint64_t body, uint64_t count);
  Written smallArray(Resolver& resolver, uint64_t head, uint64_t body, uint64_t count);
  Written record(Resolver& resolver, uint64_t tag, uint64_t id, Head array, uint64_t content);
  Written array(Resolver& resolver, const Value& array);
  Written tagged(Resolver& resolver, const Value& tag);
  uint64_t tagCost(uint64_t number, Word content) const;
  Word text(ByteView bytes, uint64_t offset);
  Word key(Resolver& resolver, Key key, uint64_t offset);
  bool isNamed(Key key) const {
    return key.type() == Key::Type::Text || (key.isNamed() && !options_.preserveKeywords);
  }
  // The set that a key leads to, or `kEmpty` if the key has to be spelled out.
  CBORSEEK_INLINE KeySets::Id extend(KeySets::Id set, Key key) const {
    return isNamed(key) ? keySets_.find(set, key) : KeySets::kEmpty;
  }
  void addChild(Word word);
  Word closeChildren(Op op, std::initializer_list<uint64_t> header, size_t first);
  void checkCount(Resolver& resolver, const Value& container, uint64_t count) const;
  void checkSize(const Resolver& resolver, uint64_t end) const;

  Tape tape_;
  // The words of the children so far of each container whose count is not known, or is large.
  std::vector<Word> children_;
  KeySets keySets_;
  KnownTexts knownTexts_;
  std::array<KnownList, 256> knownLists_;
  DecodeOptions options_;
  // The resolver that reads the source, as against a key's bytes.
  const Resolver* root_ = nullptr;
  uint64_t start_ = 0;
  // The part of `heapCost` that the size of the tape does not tell.
  uint64_t built_ = 0;
};

}  // namespace cborseek
