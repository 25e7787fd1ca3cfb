// Where a scan's matches go. A new kind of output is a new sink, and changes no scan.
#pragma once

#include "base/thread_team.hpp"
#include "cbor/batch/vectors.hpp"
#include "query/prune.hpp"
#include "query/report.hpp"

namespace cborseek {

// A sink's output, end to end, cut into rows.
struct Rows {
  Buffer bytes;
  // Of each row's record.
  std::vector<uint64_t> positions;
  // Where each row ends in `bytes`.
  std::vector<uint64_t> ends;

  size_t size() const { return ends.size(); }
  ByteView operator[](size_t row) const {
    const uint64_t begin = row == 0 ? 0 : ends[row - 1];
    return bytes.view().subspan(begin, ends[row] - begin);
  }
  void endRow(uint64_t position) {
    positions.push_back(position);
    ends.push_back(bytes.size());
  }
  void truncate(size_t count) {
    positions.resize(count);
    ends.resize(count);
    bytes.truncate(count == 0 ? 0 : ends.back());
  }
};

// The rows that cross to the facade together, in pieces of which none is empty.
using Round = std::vector<Rows>;

// Where a chunk stands in its scan.
struct Turn {
  // Counts the chunks of a round.
  size_t number = 0;
  // The bytes that the scan has handed out, up to its end.
  uint64_t scanned = 0;
};

class Sink {
 public:
  // What one thread at a time fills, during one round.
  class Intake {
   public:
    virtual ~Intake() = default;

    virtual void startChunk(Turn /*turn*/) {}
    // Takes the selected rows of a batch, with the vectors of the sink's fields. If it returns a
    // row, it has taken none after that, and the round ends there.
    virtual std::optional<Row> take(Vectors& matches) = 0;
    // Not called after a failure. Returns false to end the round, for rows that should not wait.
    virtual bool endChunk() { return true; }

    // For one part, whose `summaries` may be null. It is null unless the sink can use one.
    virtual std::unique_ptr<Counter> counter(const Part& /*part*/, Summaries* /*summaries*/) {
      return nullptr;
    }
    // Hands the sink what it has held back.
    virtual void merge() {}
  };

  // What it reads of a match.
  enum class Appetite : uint8_t {
    Records,
    // Mostly the cells of its fields, in the scan's order or in any.
    CellsInOrder,
    Cells,
  };

  virtual ~Sink() = default;

  // The fields that it wants vectors of.
  virtual const FieldSet& fields() const = 0;
  // Whether it needs only the number of matches that have each value of those fields.
  virtual bool counts() const { return false; }
  virtual Appetite appetite() const { return Appetite::Records; }
  virtual std::optional<Leaders> leaders() const { return {}; }
  virtual std::unique_ptr<Intake> intake() = 0;

  // The rows that are ready after a round. Only its first `chunks` count: any later ones were read
  // ahead of a failure or a stop.
  virtual Round drain(size_t /*chunks*/) { return {}; }
  // Whether no further match could change its output.
  virtual bool satisfied() const { return false; }

  // Called after the last match. Returns false if it must see the same matches once more.
  virtual bool endPass(const Workers& /*workers*/) { return true; }
  // The next of the rows that it can give only after that, or none after the last.
  virtual Round nextRows() { return {}; }
  // About how many things it has to sort or to give for those two.
  virtual size_t held() const { return 0; }

  // Adds what it has found beside its rows.
  virtual void report(Report& /*report*/) const {}
};

}  // namespace cborseek
