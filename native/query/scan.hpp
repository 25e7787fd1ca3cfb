#pragma once

#include <deque>

#include "query/matches.hpp"

namespace cborseek {

struct ScanOptions {
  bool reverse = false;
  size_t threads = 1;
  // The bytes of the largest chunk. The first ones are smaller, so that first rows come soon.
  uint64_t grain = uint64_t{1} << 20;
  // Whether every record is tested, where summaries or a search could rule it out.
  bool testsAll = false;
};

// Gives a sink the matches of one part after another, on as many threads as the work repays. Each
// step plans a part or reads a chunk. It goes in rounds, which end when the parts run out or the
// sink has rows to give, and between two rounds it has no thread. One round at a time.
class Scan {
 public:
  struct Explanation {
    std::vector<Stretch> stretches;
    // The paths of the stored columns that would be used.
    std::set<std::string> columns;
  };

  // `filter`, `sink` and `watch` must outlive the scan. If `job` is cancelled, the next step fails.
  Scan(const Filter& filter, Sink& sink, Watch& watch, ScanOptions options,
       std::shared_ptr<Job> job)
      : filter_(filter), sink_(sink), watch_(watch), options_(options), job_(std::move(job)) {}

  void add(Part part);
  // Whether the parts so far have been read, and any failure has been thrown.
  bool done() const { return legs_.empty() && !failure_; }
  // Whether the sink wants no more.
  bool satisfied() const { return sink_.satisfied(); }
  // Whether what is left takes so little time that the event loop can wait for it.
  bool isSmall();
  // Reports what the scan would read of a part, and counts the part's records.
  Explanation explain(const Part& part);

  // Runs a round on this thread and on helpers, and gives the sink's rows.
  Round run();
  // Runs a round on the pool, and calls `done` there, after which `endRound` gives the rows.
  void start(std::function<void()> done);
  // Returns the round's rows. A failure is thrown as a `FailureInFile`, but is deferred to the next
  // round if rows came before it.
  Round endRound();

 private:
  // One part and the scan's progress through it.
  struct Leg {
    enum class State : uint8_t { Unplanned, Planning, Planned };

    Leg(Part added, bool reverse);
    void open(bool reverse);
    bool isSpent() const { return state == State::Planned && !failure && (!plan || plan->done()); }

    Part part;
    // Absent before a closed segment is opened, and once the scan has let go of the file.
    std::optional<Plan> plan;
    uint64_t size = 0;
    State state = State::Unplanned;
    // A failure of planning, kept because a leg may be planned before its turn.
    std::exception_ptr failure;
    uint64_t handedOut = 0;
    // The number of the leg's chunks that are being read.
    size_t readers = 0;
  };

  // What a thread uses during a step.
  struct Seat {
    Seat(Sink& sink, const Watch& whole, Layouts& learnt)
        : intake(sink.intake()), watch(whole.rules()), layouts(learnt) {}

    std::unique_ptr<Sink::Intake> intake;
    Watch watch;
    Layouts& layouts;
    // Keeps the file that `matches` reads open.
    std::shared_ptr<const Snapshot> snapshot;
    std::optional<Matches> matches;
  };

  // The earliest point at which a round stopped. Anything read past it is discarded.
  struct Cut {
    size_t chunk = 0;
    // Whether the rows already taken from the cut chunk are kept.
    bool keepsChunk = false;
    // The point at which to resume, unless the cut is a failure.
    size_t leg = 0;
    uint64_t boundary = 0;
    std::exception_ptr failure{};
  };

  void beginRound();
  ThreadTeam::Outcome step(Seat& seat);
  ThreadTeam::Outcome planAhead(Seat& seat, std::unique_lock<std::mutex>& lock);
  ThreadTeam::Outcome read(Seat& seat, size_t leg, const Chunk& chunk, Turn turn);
  std::unique_ptr<Seat> newSeat(size_t number);
  const FieldSet* cellsOfSink() const;
  std::set<std::string> columnsFor(const Part& part, std::span<const Stretch> stretches) const;
  void prepare(const Part& part, Plan& plan, Seat& seat, bool exact);
  Turn handOut(Leg& leg, Chunk& chunk);
  void cutAt(Cut cut);
  std::shared_ptr<const Snapshot> releaseSpentLeg();
  void dropSpentLegs();

  const Filter& filter_;
  Sink& sink_;
  Watch& watch_;
  const ScanOptions options_;
  const std::shared_ptr<Job> job_;
  std::deque<Leg> legs_;
  std::exception_ptr failure_;

  std::shared_ptr<ThreadTeam> team_;
  // The layouts for each seat. They are kept between rounds, since one is too short to learn them.
  std::vector<std::unique_ptr<Layouts>> layouts_ = decltype(layouts_)(options_.threads);
  std::vector<std::unique_ptr<Seat>> seats_;

  // Guards the legs and the members below during a round.
  std::mutex mutex_;
  // The first leg that still has its file, the one whose chunks go out, and the first unplanned
  // one.
  size_t held_ = 0;
  size_t current_ = 0;
  size_t unplanned_ = 0;
  size_t chunks_ = 0;
  std::optional<Cut> cut_;
  // The bytes of all chunks so far, and those of the legs that have been dropped or passed.
  uint64_t scanned_ = 0;
  uint64_t passed_ = 0;
};

}  // namespace cborseek
