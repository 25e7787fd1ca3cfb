#pragma once

#include <map>
#include <mutex>

#include "query/sink.hpp"

namespace cborseek {

// What a query makes of each match.
struct Selection {
  struct Column {
    std::string name;
    size_t field;
  };

  FieldSet fields;
  // Without columns, a row is the whole record.
  std::optional<std::vector<Column>> columns;
  bool missingAsNull = false;
  // A record's time is the first of these that `times` can read.
  std::vector<size_t> timeFields;
  const TimeRules* times = nullptr;
};

// The rows of a part's records at these positions within it, whatever the filter says.
Rows pickRows(const Selection& selection, const Part& part, std::span<const uint64_t> positions);

// Gives a row for each match, in the scan's order. It ends a round when its rows fill about a
// megabyte, or when it has some and the round has read as much again as those before it, so that
// rows come soon and a slow consumer holds the scan back.
class RowSink final : public Sink {
 public:
  // `selection` must outlive the sink.
  RowSink(const Selection& selection, uint64_t limit) : selection_(selection), left_(limit) {}

  const FieldSet& fields() const override { return selection_.fields; }
  std::unique_ptr<Intake> intake() override;
  Rows drain(size_t chunks) override;
  bool satisfied() const override { return left_ == 0; }

 private:
  class RowIntake;

  bool take(Matches& matches);

  const Selection& selection_;
  uint64_t left_;

  std::mutex mutex_;
  // The rows of each chunk of this round, and how many and how large they are.
  std::map<size_t, Rows> pieces_;
  uint64_t count_ = 0;
  uint64_t output_ = 0;
  // What the scan has read so far, and had read before this round.
  uint64_t scanned_ = 0;
  uint64_t scannedBefore_ = 0;
};

}  // namespace cborseek
