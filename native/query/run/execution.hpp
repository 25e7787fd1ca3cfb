#pragma once

#include "query/order/slab.hpp"
#include "query/run/relay.hpp"
#include "query/run/request.hpp"

namespace cborseek {

// One run of a query. It takes the matches through the stages that the request asks for:
//
//   scan → sink
//   scan → limit → relay → sink
//   scan → order, and then for each slab: scan → slab → relay → sink
//
// With `latestBy`, a pass of its own comes first, and the first scan above reads only its picks.
//
// It goes in rounds. Between them the caller looks at its state, and gives it the parts of each
// pass over the records.
class Execution {
 public:
  enum class State : uint8_t {
    // A round is due.
    Ready,
    // The parts so far have been read. The caller adds more, or calls `endPass`.
    WantsParts,
    // The caller must add the parts again, from the first. With `picks`, only parts that have picks
    // are needed.
    WantsPass,
    Done,
  };

  // Makes the sink that the output names. It is to make its rows by `projection`.
  using MakeSink = std::unique_ptr<Sink> (*)(const Request& request, const Projection& projection);

  Execution(ByteView encoded, std::shared_ptr<Job> job, MakeSink makeSink);

  State state() const;
  // Nothing if this pass reads all the records.
  std::optional<std::span<Pick>> picks();

  void startPass() { phase_ = Phase::Scanning; }
  void add(Part part);
  void endPass();
  // Reports what this pass would read of a part.
  Scan::Explanation explain(Part part);

  // Whether the next round takes so little time that the event loop can wait for it.
  bool isSmall();
  // Runs a round on this thread and on helpers.
  Round run();
  // Such a round can also run its scan on the pool, and call `done` there. `endRound` does the
  // rest.
  bool isScanning() const { return phase_ == Phase::Scanning && !failure_; }
  void start(std::function<void()> done) { scan_->start(std::move(done)); }
  Round endRound();

  // Returns the run's results other than rows.
  Buffer report() const;

 private:
  enum class Phase : uint8_t { Starting, Scanning, Ending, Giving, Done };

  void startOver();
  void scanPicks(Sink& sink);
  void narrowToPicks(Part& part);
  Round follow(Round rows);
  Round advance();
  void noteSeen(const FieldSet& read);
  Round endMatches();
  Round relay(size_t pieces, const std::function<Rows(size_t)>& pieceAt);
  bool hasStage() const {
    return request_.ordering || request_.limit || !request_.projection.omitted.empty();
  }

  Request request_;
  const Workers workers_;
  Watch watch_;
  const Filter everything_{};
  // What a stage keeps of each match for the sink.
  Projection kept_;
  // Null if the output is the rows that a stage makes.
  std::unique_ptr<Sink> sink_;
  std::optional<Relay> relay_;

  std::optional<LatestSink> latest_;
  std::optional<std::vector<Pick>> latestPicks_;
  std::optional<RowSink> limit_;
  std::optional<SortSink> order_;
  std::optional<Slab> slab_;
  uint64_t slabBytes_ = 0;
  std::optional<Scan> scan_;
  Phase phase_ = Phase::Scanning;
  // The failure of a sink that follows a stage, thrown after the rows that precede it.
  std::exception_ptr failure_;
};

}  // namespace cborseek
