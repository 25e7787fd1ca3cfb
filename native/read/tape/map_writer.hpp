#pragma once

#include <set>

#include "cbor/value/equal_keys.hpp"
#include "read/tape/tape_writer.hpp"

namespace cborseek {

// Writes any map. Its first keys are named by a key set for as long as one is known, and the rest
// are spelled out. Each map teaches the table one more key, so keys that never repeat cost it
// little.
class TapeWriter::MapWriter {
 public:
  MapWriter(TapeWriter& writer, Resolver& resolver, const Value& map, bool asMap)
      : writer_(writer),
        resolver_(resolver),
        map_(map),
        entries_(resolver, map),
        first_(writer.children_.size()),
        asMap_(asMap),
        op_(asMap ? Op::Entries : Op::Object) {}

  // Takes over the entries before `offset`, whose words are on the tape from `slots` on.
  void resume(KeySets::Id set, size_t slots, uint64_t offset) {
    set_ = set;
    const size_t count = writer_.keySets_[set].size;
    for (size_t entry = 0; entry < count; ++entry)
      writer_.addChild(writer_.tape_.get(slots + entry));
    entries_.seek(count, offset);
  }

  Written write() {
    writeEntries();
    const KeySets::Set& known = writer_.keySets_[set_];
    writer_.built_ += heap::kObject + std::max(known.indexedBytes, indexedBytes_);
    if (op_ == Op::Object) {
      if (map_.arrangement == Arrangement::Keyed && !known.anyKeyword)
        writer_.knownLists_[map_.keys->id() % writer_.knownLists_.size()] = {map_.keys->id(), set_};
      return {entries_.offset(), writer_.closeChildren(op_, {set_}, first_)};
    }
    writer_.built_ += heap::kTable + heap::kTableEntry * (known.size + spelled_);
    return {entries_.offset(),
            writer_.closeChildren(op_, {set_, spelled_, asMap_ ? 1U : 0U}, first_)};
  }

 private:
  void writeValue() {
    const Written value = writer_.value(resolver_, Place{entries_.offset()});
    writer_.addChild(value.word);
    entries_.pass(value.end);
  }

  void writeEntries() {
    while (entries_.next()) {
      const uint64_t offset = entries_.offset();
      const Key key = entries_.key();
      const KeySets::Id next = writer_.extend(set_, key);
      if (next == KeySets::kEmpty) [[unlikely]] {
        if (writer_.isNamed(key)) writer_.keySets_.learn(set_, key);
        return spellRest(key, offset);
      }
      set_ = next;
      writeValue();
    }
  }

  void spellRest(Key key, uint64_t offset) {
    std::set<std::string, std::less<>> seen;
    if (writer_.options_.strict) noteKnownKeys(seen);
    if (op_ == Op::Object) op_ = writer_.keySets_[set_].anyKeyword ? Op::Entries : Op::OpenObject;
    indexedBytes_ = writer_.keySets_[set_].indexedBytes;

    while (true) {
      if (op_ == Op::OpenObject && key.type() != Key::Type::Text) op_ = Op::Entries;
      if (isFirst(seen, key, offset)) {
        writer_.checkCount(resolver_, map_, ++spelled_);
        if (key.isNamed()) indexedBytes_ = heap::withKey(indexedBytes_, key.name());
        writer_.addChild(writer_.key(resolver_, key, offset));
        writeValue();
      } else {
        entries_.skipValue();
      }
      if (!entries_.next()) return;
      offset = entries_.offset();
      key = entries_.key();
    }
  }

  // JavaScript drops repeats of the keys that it compares by value, so it is left to do that.
  bool isFirst(std::set<std::string, std::less<>>& seen, Key key, uint64_t offset) const {
    const bool comparedByValue =
        key.isNamed() || static_cast<Kind>(key.encoded()[0] >> 5) <= Kind::Negative;
    if (comparedByValue && !writer_.options_.strict) return true;
    if (seen.emplace(comparableKey(key)).second) return true;
    if (writer_.options_.strict) fail(code::kDuplicateKey, "a map has the same key twice", offset);
    return false;
  }

  void noteKnownKeys(std::set<std::string, std::less<>>& seen) const {
    for (KeySets::Id id = set_; id != KeySets::kEmpty; id = writer_.keySets_[id].parent) {
      const KeySets::Set& set = writer_.keySets_[id];
      Buffer key;
      if (set.keyword) appendKeyword(key, set.name);
      else appendText(key, set.name);
      seen.emplace(asText(key.view()));
    }
  }

  TapeWriter& writer_;
  Resolver& resolver_;
  const Value& map_;
  Children entries_;
  size_t first_;
  bool asMap_;
  Op op_;
  KeySets::Id set_ = KeySets::kEmpty;
  uint64_t spelled_ = 0;
  uint32_t indexedBytes_ = 0;
};

}  // namespace cborseek
