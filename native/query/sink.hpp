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
  // The position of each row's record.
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

// The rows that are passed to the facade together, in non-empty pieces.
using Round = std::vector<Rows>;

// Where a chunk stands in its scan.
struct Turn {
  // The chunk's index within its round.
  size_t number = 0;
  // The bytes that the scan has handed out, up to the end of this chunk.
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

    // Returns a counter for one part, or null if the sink cannot use one. `summaries` may be null.
    virtual std::unique_ptr<Counter> counter(const Part& /*part*/, Summaries* /*summaries*/) {
      return nullptr;
    }
    // Merges the intake's buffered results into the sink.
    virtual void merge() {}
  };

  // What the sink reads of each match.
  enum class Appetite : uint8_t {
    Records,
    // Mostly the cells of its fields, in the scan's order or in any.
    CellsInOrder,
    Cells,
  };

  virtual ~Sink() = default;

  // The fields for which the sink needs vectors.
  virtual const FieldSet& fields() const = 0;
  // Whether the sink needs only the number of matches for each value of `fields()`.
  virtual bool counts() const { return false; }
  virtual Appetite appetite() const { return Appetite::Records; }
  virtual std::optional<Leaders> leaders() const { return {}; }
  virtual std::unique_ptr<Intake> intake() = 0;

  // Returns the rows that are ready after a round. Only the first `chunks` chunks count, since
  // later ones were read past a failure or a stop.
  virtual Round drain(size_t /*chunks*/) { return {}; }
  // Whether no further match could change the sink's output.
  virtual bool satisfied() const { return false; }

  // Called after the last match. Returns false if the sink needs another pass over the same
  // matches.
  virtual bool endPass(const Workers& /*workers*/) { return true; }
  // Returns the next rows that become available only after `endPass`, or none when all are out.
  virtual Round nextRows() { return {}; }
  // Roughly how many entries `endPass` and `nextRows` have to sort or return.
  virtual size_t held() const { return 0; }

  // Adds the sink's results other than rows to the report.
  virtual void report(Report& /*report*/) const {}
};

}  // namespace cborseek
