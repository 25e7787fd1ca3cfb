#pragma once

#include <array>

#include "cbor/resolve/children.hpp"
#include "read/tape/heap_cost.hpp"
#include "read/tape/key_sets.hpp"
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
  // Each starts a new tape. Returns the offset after the value.
  uint64_t write(Resolver& resolver, Place place, DecodeOptions options);
  // `offset` is for errors.
  void write(Resolver& resolver, Key key, uint64_t offset, DecodeOptions options);

  const Tape& tape() const { return tape_; }
  // About the most of the JavaScript heap that the value can take.
  uint64_t heapCost() const {
    return built_ + tape_.words().size() / sizeof(uint32_t) * heap::kWord + tape_.narrow().size() +
           tape_.wide().size();
  }

  const KeySets& keySets() const { return keySets_; }
  void forgetKeySets();

 private:
  class MapWriter;

  // The key set that a `KeyList` was found to be.
  struct KnownList {
    uint64_t list = 0;
    KeySets::Id set = KeySets::kEmpty;
  };

  void start(Resolver& resolver, uint64_t offset, DecodeOptions options);
  uint64_t value(Resolver& resolver, Place place);
  uint64_t resolved(Resolver& resolver, const Place& place);
  void simple(uint64_t value);
  bool scalar(const Head& head);
  uint64_t composite(Resolver& resolver, const Value& value, bool asMap = false);
  uint64_t string(Resolver& resolver, const Value& string);
  uint64_t array(Resolver& resolver, const Value& array);
  uint64_t tagged(Resolver& resolver, const Value& tag);
  uint64_t tagCost(uint64_t number, size_t content) const;
  void text(ByteView bytes, uint64_t offset);
  void key(Resolver& resolver, Key key, uint64_t offset);
  void checkCount(Resolver& resolver, const Value& container, uint64_t count) const;
  void checkSize(const Resolver& resolver, uint64_t end) const;

  Tape tape_;
  KeySets keySets_;
  std::array<KnownList, 256> knownLists_;
  DecodeOptions options_;
  // The resolver that reads the source, as against a key's bytes.
  const Resolver* root_ = nullptr;
  uint64_t start_ = 0;
  // The part of `heapCost` that the size of the tape does not tell.
  uint64_t built_ = 0;
};

}  // namespace cborseek
