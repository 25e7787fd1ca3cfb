#pragma once

#include <mutex>

#include "query/order/ranking.hpp"
#include "query/sink.hpp"

namespace cborseek {

// What `orderBy` asks for.
struct Ordering {
  struct Key {
    size_t field;
    bool descending;
  };

  FieldSet fields;
  // With no keys, the matches are only reversed.
  std::vector<Key> keys{};
  // Whether ties go from the last record to the first.
  bool reverse = false;
  uint64_t limit = UINT64_MAX;
  // Keeping more bytes of keys than this is `ERR_LIMIT`.
  uint64_t mostBytes = UINT64_MAX;
};

// Finds the order of the matches. It keeps a key and a place for each, or for a small multiple of
// the limit. Each thread sorts its own in runs, which are merged as they are asked for.
class SortSink final : public Sink {
 public:
  // `ordering` must outlive the sink.
  explicit SortSink(const Ordering& ordering) : ordering_(ordering), ranking_(ordering.limit) {}

  const FieldSet& fields() const override { return ordering_.fields; }
  Appetite appetite() const override { return Appetite::Cells; }
  std::optional<Leaders> leaders() const override;
  std::unique_ptr<Intake> intake() override;
  size_t held() const override { return ranking_.size(); }

  // The next matches in order, once all have been taken. They take about `bytes` as stored.
  std::vector<Pick> nextPicks(uint64_t bytes);

 private:
  class SortIntake;

  const Ordering& ordering_;
  std::mutex mutex_;
  Ranking ranking_;
};

}  // namespace cborseek
