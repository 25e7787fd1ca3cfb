// The key of a group is the normal forms of its values, end to end.
#pragma once

#include "query/groups/aggregation.hpp"

namespace cborseek {

// Stands in a key for a field that is absent. No value's normal form is `undefined`.
inline constexpr uint8_t kMissingKey = initialByte(Kind::Simple, simple::kUndefined);

// As `appendScalar`, for a cell that is neither `Missing` nor `Other`.
CBORSEEK_INLINE void appendNormal(Buffer& out, Cell cell) {
  if (cell.type == Cell::Type::Text && cell.size < 24) {
    uint8_t* to = out.room(1 + Cell::kSlack);
    to[0] = static_cast<uint8_t>(kEmptyText + cell.size);
    std::memcpy(to + 1, cell.text().data(), Cell::kSlack);
    out.commit(1 + cell.size);
  } else if (cell.type == Cell::Type::Integer && cell.integer() >= 0) {
    appendHead(out, Kind::Unsigned, cell.bits);
  } else {
    cell.withScalar([&](const Scalar& value) { appendScalar(out, value); });
  }
}

// Cuts a key into its values.
class KeyParts {
 public:
  explicit KeyParts(ByteView key) : rest_(key) {}

  ByteView next() {
    const Hop hop = kHops[rest_[0]];
    const size_t size = hop.change == -1 && hop.lengthMask == 0 ? hop.size : skipRare(rest_, 0);
    return std::exchange(rest_, rest_.subspan(size)).first(size);
  }

 private:
  ByteView rest_;
};

// Makes the keys of records. One per thread.
class GroupKeys {
 public:
  // Bounds on the cells of a batch that are not `Missing`. They are all integers, or all times.
  struct Bounds {
    Cell least;
    Cell most;
  };

  // `aggregation` must outlive this object.
  explicit GroupKeys(const Aggregation& aggregation)
      : aggregation_(aggregation),
        bounds_(aggregation.keys.size()),
        shared_(bounds_.size()),
        latest_(shared_.size()) {}

  // Call this first for each batch.
  void start(Vectors& matches);
  std::span<const Aggregation::GroupKey> parts() const { return aggregation_.keys; }
  // The key part must have a bucket.
  const std::optional<Bounds>& boundsOf(size_t part) const { return bounds_[part]; }
  // The bytes of a part, if all the rows that have its field are in one bucket. Else none.
  ByteView sharedBucket(size_t part) const { return shared_[part].view(); }

  // Returns a key for each row. The results of `of` and `ofValues` are valid until the next call.
  std::span<const HashedKey> of(Vectors& matches, std::span<const Row> rows);
  // Makes a key from each part's value before bucketing. An empty value means an absent field.
  std::span<const HashedKey> ofValues(std::span<const std::optional<Scalar>> values);

 private:
  void findSharedBucket(size_t part);
  void appendBucket(Buffer& out, size_t part, Cell cell);
  void appendValue(Buffer& out, size_t part, std::optional<Scalar> value) const;
  void appendFound(Buffer& out, size_t part, FieldReader& reader) const;

  const Aggregation& aggregation_;
  std::vector<std::optional<Bounds>> bounds_;
  // By part: its bytes, if all the rows of the batch are in one bucket.
  std::vector<Buffer> shared_;
  // By part: the last bucket of a time that was spelled out, and its bytes.
  std::vector<std::pair<Instant, Buffer>> latest_;
  KeyStore store_;
  std::vector<HashedKey> hashed_;
};

}  // namespace cborseek
