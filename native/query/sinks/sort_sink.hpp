#pragma once

#include <mutex>

#include "query/sink.hpp"

namespace cborseek {

// What `orderBy` asks for.
struct Ordering {
  struct Key {
    size_t field;
    bool descending;
  };

  FieldSet fields;
  std::vector<Key> keys;
  const TimeRules* times = nullptr;
  // Whether ties go from the last record to the first.
  bool reverse = false;
  uint64_t limit = UINT64_MAX;
  // Keeping more bytes of keys than this is `ERR_LIMIT`.
  uint64_t mostBytes = UINT64_MAX;
};

// Gives the positions of the matches in order, as empty rows. It keeps a key for each, or for a
// small multiple of the limit.
class SortSink final : public Sink {
 public:
  // `ordering` must outlive the sink.
  explicit SortSink(const Ordering& ordering) : ordering_(ordering) {}

  const FieldSet& fields() const override { return ordering_.fields; }
  std::unique_ptr<Intake> intake() override;
  Rows finish() override;
  size_t held() const override { return keys_.size(); }

 private:
  class SortIntake;

  // Keys that end in their positions, and so are all different.
  class Keys {
   public:
    size_t size() const { return entries_.size(); }
    uint64_t bytes() const { return bytes_.size() + size() * sizeof(Entry); }
    std::string_view operator[](size_t index) const { return textOf(entries_[index]); }
    // Passes over a key that is known not to be among the first `limit`.
    void add(std::string_view key, uint64_t limit);
    void keepFirst(uint64_t limit);
    void sort();
    std::string_view bound() const { return bound_; }

   private:
    struct Entry {
      // The key's first bytes, which settle most comparisons with no look at the rest.
      uint64_t start;
      uint32_t offset;
      uint32_t size;
    };

    std::string_view textOf(Entry entry) const {
      return asText(bytes_.view().subspan(entry.offset, entry.size));
    }
    auto before() const {
      return [this](Entry a, Entry b) {
        return a.start != b.start ? a.start < b.start : textOf(a) < textOf(b);
      };
    }

    Buffer bytes_;
    std::vector<Entry> entries_;
    // Empty until keys have been dropped, and then the least of those.
    std::string bound_;
  };

  void requireRoom(const Keys& keys, size_t more) const;

  const Ordering& ordering_;
  std::mutex mutex_;
  Keys keys_;
};

}  // namespace cborseek
