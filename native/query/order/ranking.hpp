// Sorting by keys whose bytes are in the wanted order. All keys differ.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/buffer.hpp"

namespace cborseek {

// Gathers keys on one thread. It keeps all of them, or a small multiple of the limit.
class KeySorter {
 public:
  // So much of a key settles most comparisons. None is shorter.
  static constexpr size_t kPrefixBytes = 8;

  explicit KeySorter(uint64_t limit) : limit_(limit) {}

  uint64_t bytes() const { return bytes_.size(); }
  // The least key that was dropped, or empty if none has been.
  std::string_view bound() const { return bound_; }
  void add(ByteView key);

  // Gives up the keys so far, in order, each after its size.
  Buffer takeSorted();

 private:
  struct Entry {
    uint64_t prefix;
    uint32_t offset;
    uint32_t size;
  };

  std::string_view textOf(Entry entry) const {
    return asText(bytes_.view().subspan(entry.offset, entry.size));
  }
  auto before() const {
    return [this](Entry a, Entry b) {
      return a.prefix != b.prefix ? a.prefix < b.prefix : textOf(a) < textOf(b);
    };
  }
  void keepFirst();

  uint64_t limit_;
  Buffer bytes_;
  std::vector<Entry> entries_;
  std::string bound_;
};

// Merges the sorted runs of several `KeySorter`s, as far as their keys are asked for.
class Ranking {
 public:
  explicit Ranking(uint64_t limit) : left_(limit) {}

  // The number of keys still to be returned, and the number of bytes held.
  uint64_t size() const { return std::min(count_, left_); }
  uint64_t bytes() const { return bytes_; }

  // All runs come before the first `pop`.
  void add(Buffer run);
  // Removes and returns the least key, whose bytes stay valid. `size()` must not be 0.
  ByteView pop();

 private:
  // What is left of a run.
  struct Rest {
    ByteView key() const { return bytes.subspan(sizeof(uint32_t), load<uint32_t>(bytes.data())); }
    bool operator>(const Rest& other) const {
      return prefix != other.prefix ? prefix > other.prefix : asText(key()) > asText(other.key());
    }

    ByteView bytes;
    uint64_t prefix;
  };

  void push(ByteView bytes);

  std::vector<Buffer> runs_;
  std::vector<Rest> heap_;
  uint64_t left_;
  uint64_t count_ = 0;
  uint64_t bytes_ = 0;
};

}  // namespace cborseek
