#pragma once

#include "query/groups/aggregation.hpp"
#include "query/groups/partitions.hpp"
#include "query/sink.hpp"

namespace cborseek {

// What `latestBy` asks for.
struct Latest {
  // A grouping with one key. Two values are equal if they would fall in the same group.
  Aggregation grouping;
  // Keeping more bytes than this is `ERR_LIMIT`.
  uint64_t mostBytes = UINT64_MAX;
};

// Finds the last match with each value of a field, and every match that has no value there.
class LatestSink final : public Sink {
 public:
  // `latest` must outlive the sink.
  explicit LatestSink(const Latest& latest) : latest_(latest) {}

  const FieldSet& fields() const override { return latest_.grouping.fields; }
  Appetite appetite() const override { return Appetite::Cells; }
  std::unique_ptr<Intake> intake() override;
  size_t held() const override { return bytes_ / sizeof(Pick); }

  // Returns the picks in file order. Call this after all matches have been taken.
  std::vector<Pick> takePicks();

 private:
  class LatestIntake;

  struct Part {
    uint64_t bytes() const { return keys.bytes() + (picks.size() + keyless.size()) * sizeof(Pick); }

    KeyTable keys;
    // By the number of the key.
    std::vector<Pick> picks;
    std::vector<Pick> keyless;
  };

  void add(const KeyStore& keys, std::span<const Pick> picks);

  const Latest& latest_;
  Partitions<Part> parts_;
  std::atomic<uint64_t> bytes_ = 0;
};

}  // namespace cborseek
