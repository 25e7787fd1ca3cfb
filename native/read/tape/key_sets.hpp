#pragma once

#include <array>
#include <vector>

#include "cbor/resolve/key.hpp"

namespace cborseek {

// Numbers the sequences of keys that maps start with, so that the tape can name a map's keys in one
// word and JavaScript can keep a constructor for each. A set is its parent and one more key.
class KeySets {
 public:
  using Id = uint32_t;
  static constexpr Id kEmpty = 0;

  // A short text key that lately followed a set, as stored bytes to compare without parsing them.
  struct Guess {
    static constexpr size_t kSize = 16;

    CBORSEEK_INLINE bool matches(const uint8_t* bytes) const {
      return (((load<uint64_t>(bytes) & mask[0]) ^ words[0]) |
              ((load<uint64_t>(bytes + 8) & mask[1]) ^ words[1])) == 0;
    }

    // Until it is made, it matches nothing.
    std::array<uint64_t, 2> words{1, 1};
    std::array<uint64_t, 2> mask{};
    Id next = kEmpty;
    uint32_t size = 0;
  };

  struct Set {
    std::array<Guess, 2> guesses;
    // With the length, the first and last eight bytes of the name tell most keys apart.
    uint64_t front = 0;
    uint64_t back = 0;
    Id parent = kEmpty;
    uint8_t length = 0;
    uint8_t size = 0;
    bool keyword = false;
    bool anyKeyword = false;
    // What V8 takes for the keys that are array indexes.
    uint32_t indexedBytes = 0;
    std::string name;
  };

  KeySets() { clear(); }

  // The set that `key` extends `parent` to, or `kEmpty` if that is not known.
  CBORSEEK_INLINE Id find(Id parent, Key key) const {
    const std::string_view name = key.name();
    const Print print(name);
    for (size_t probe = 0, slot = print.slot(parent); probe < kProbes; ++probe, ++slot) {
      const Id id = slots_[slot];
      if (id == kEmpty) break;
      const Set& set = sets_[id];
      if (set.parent == parent && set.front == print.front && set.back == print.back &&
          set.length == name.size() && set.keyword == (key.type() == Key::Type::Keyword) &&
          (name.size() <= 16 || set.name == name)) {
        return id;
      }
    }
    return kEmpty;
  }

  // Notes that `key` led from `parent` to `next`, in place of the older guess.
  void expect(Id parent, Key key, Id next);

  // Adds the set that extends `parent` by `key`, unless the key is unsuitable or the table is full.
  void learn(Id parent, Key key);

  const Set& operator[](Id id) const { return sets_[id]; }
  size_t size() const { return sets_.size(); }
  bool full() const { return sets_.size() == kCapacity; }
  void clear();

 private:
  static constexpr size_t kCapacity = 8192;
  static constexpr unsigned kSlotBits = 15;
  static constexpr size_t kProbes = 8;

  struct Print {
    CBORSEEK_INLINE explicit Print(std::string_view name) {
      const ByteView bytes = asBytes(name);
      const size_t size = bytes.size();
      if (size >= 8) {
        front = load<uint64_t>(bytes.data());
        back = load<uint64_t>(&bytes[size - 8]);
      } else if (size >= 4) {
        front = load<uint32_t>(bytes.data());
        back = load<uint32_t>(&bytes[size - 4]);
      } else if (size != 0) {
        front = uint64_t{bytes[0]} << 16 | uint64_t{bytes[size / 2]} << 8 | bytes[size - 1];
      }
    }

    size_t slot(Id parent) const {
      constexpr uint64_t kOdd = 0x9e3779b97f4a7c15U;
      // The parent comes in last, so that a map's keys are hashed side by side and not in turn.
      const uint64_t hash = (front * kOdd ^ back) * kOdd >> (64 - kSlotBits);
      return (hash + uint64_t{parent} * (kProbes + 1)) % (size_t{1} << kSlotBits);
    }

    uint64_t front = 0;
    uint64_t back = 0;
  };

  std::vector<Set> sets_;
  std::vector<uint16_t> slots_;
};

}  // namespace cborseek
