// Where a scan's matches go. A new kind of output is a new sink, and changes no scan.
#pragma once

#include "query/matches.hpp"

namespace cborseek {

// What a sink gives: a CBOR sequence, in which each row stands alone.
struct Rows {
  Buffer bytes;
  std::vector<uint64_t> positions;
  // Where each row ends in `bytes`.
  std::vector<uint64_t> ends;
  // Of each row's record, if that was asked for.
  std::vector<std::optional<Instant>> times;

  size_t size() const { return ends.size(); }
  void endRow(uint64_t position) {
    positions.push_back(position);
    ends.push_back(bytes.size());
  }
};

class Sink {
 public:
  // What one thread at a time fills, during one round.
  class Intake {
   public:
    virtual ~Intake() = default;

    // Takes a chunk. Returns false to end the round, for rows that should not wait.
    virtual bool take(Matches& matches) = 0;
    // Of a sink that `counts`, for one part. `summaries` is null if the part has none.
    virtual std::unique_ptr<Counter> counter(Summaries* /*summaries*/) { return nullptr; }
    // Hands the sink what it has held back.
    virtual void merge() {}
  };

  virtual ~Sink() = default;

  // The fields that it reads of each match.
  virtual const FieldSet& fields() const = 0;
  // Whether it needs only the number of matches that have each value of those fields.
  virtual bool counts() const { return false; }
  virtual std::unique_ptr<Intake> intake() = 0;

  // The rows that are ready after a round. Only its first `chunks` count: any later ones were read
  // ahead of a failure or a stop.
  virtual Rows drain(size_t /*chunks*/) { return {}; }
  // Whether no further match could change its output.
  virtual bool satisfied() const { return false; }

  // The rows that it can give only after the last part, and how many it holds for that.
  virtual Rows finish() { return {}; }
  virtual size_t held() const { return 0; }
  // After `finish`: whether it gave nothing, since it must see the same records once more.
  virtual bool wantsAnotherPass() const { return false; }
};

}  // namespace cborseek
