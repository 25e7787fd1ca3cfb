#include "query/scan.hpp"

#include "read/lost_items.hpp"

namespace cborseek {
namespace {

using Outcome = ThreadTeam::Outcome;

// The first chunk, as a fraction of the grain.
constexpr uint64_t kFirstChunkDivisor = 16;
// Reading this much takes about as long as a trip to another thread and back.
constexpr uint64_t kSmallScanBytes = uint64_t{512} << 10;

// The exception in flight, with its place.
std::exception_ptr failureIn(const Part& part, const Matches* matches = nullptr) {
  std::exception_ptr cause;
  try {
    throw;
  } catch (Error& error) {
    if (matches != nullptr) matches->locate(error);
    if (part.snapshot) nameLostItems(error, *part.snapshot);
    cause = std::make_exception_ptr(error);
  } catch (...) {
    cause = std::current_exception();
  }
  return std::make_exception_ptr(FailureInFile(part.file, cause));
}

}  // namespace

Scan::Leg::Leg(Part added, bool reverse) : part(std::move(added)) {
  if (part.snapshot) open(reverse);
}

void Scan::Leg::open(bool reverse) {
  if (part.segment) part.snapshot = part.segment->open(part.range.end, part.first, part.file);
  plan.emplace(part, reverse);
  size = part.snapshot->data().size();
}

void Scan::add(Part part) {
  const Leg& leg = legs_.emplace_back(std::move(part), options_.reverse);
  job_->progress.setTotal(job_->progress.total() + leg.size);
}

std::unique_ptr<Scan::Seat> Scan::newSeat(size_t number) {
  if (!layouts_[number]) layouts_[number] = std::make_unique<Layouts>(kScanAhead);
  return std::make_unique<Seat>(sink_, watch_, *layouts_[number]);
}

const FieldSet* Scan::cellsOfSink() const {
  const Sink::Appetite least =
      options_.reverse ? Sink::Appetite::Cells : Sink::Appetite::CellsInOrder;
  return sink_.appetite() >= least ? &sink_.fields() : nullptr;
}

void Scan::prepare(const Part& part, Plan& plan, Seat& seat, bool exact) {
  whileWhole(part.snapshot->source(), [&] {
    const auto summaries = options_.testsAll || part.picks ? nullptr : summariesOf(part);
    const std::unique_ptr<Counter> counter = seat.intake->counter(part, summaries.get());
    plan.prepare(filter_, summaries,
                 {counter.get(), cellsOfSink(), sink_.leaders(),
                  watch_.rules() != nullptr && !part.snapshot->options().remote},
                 job_->progress, exact);
  });
  if (part.picks) return;
  for (const Stretch& stretch : plan.stretches()) {
    const bool isUntested = stretch.verdict != Verdict::Maybe && filter_.fields.size() != 0;
    const bool isCounted = stretch.verdict == Verdict::Counted;
    const bool isUnread = isCounted || (stretch.verdict == Verdict::None && sink_.leaders());
    if (isUntested || (isUnread && sink_.fields().size() != 0))
      seat.watch.counts.bySummaries += stretch.positions.size();
    seat.watch.counts.hasMatch |= isCounted;
  }
}

Scan::Explanation Scan::explain(const Part& part) {
  Plan plan(part, options_.reverse);
  prepare(part, plan, *newSeat(0), true);
  return {plan.stretches(), columnsFor(part, plan.stretches())};
}

std::set<std::string> Scan::columnsFor(const Part& part, std::span<const Stretch> stretches) const {
  std::set<std::string> paths;
  const auto add = [&](const std::vector<ColumnUse::Field>& fields) {
    for (const ColumnUse::Field& field : fields) {
      if (field.piece != nullptr) paths.emplace(field.source.path);
    }
  };
  std::shared_ptr<Summaries> summaries;
  for (const Stretch& stretch : stretches) {
    if (stretch.route == Route::Records) continue;
    if (!summaries) summaries = summariesOf(part);
    if (!summaries || stretch.stripe >= summaries->stripes().size()) break;
    const ColumnUse use(summaries->stripes()[stretch.stripe], filter_, cellsOfSink());
    if (stretch.verdict == Verdict::Maybe) add(use.tested);
    if (stretch.route == Route::Columns && use.sunk) add(*use.sunk);
  }
  return paths;
}

bool Scan::isSmall() {
  if (legs_.size() != 1) return legs_.empty();
  Leg& leg = legs_.front();
  if (!leg.plan || leg.part.array || !leg.plan->knownCount()) return false;
  if (leg.state == Leg::State::Unplanned) {
    const bool isSummarized = sink_.counts() || sink_.leaders();
    if (!prunesQuickly(leg.part, filter_, isSummarized ? &sink_.fields() : nullptr)) return false;
    const std::unique_ptr<Seat> seat = newSeat(0);
    std::unique_lock lock(mutex_);
    planAhead(*seat, lock);
    seat->intake->merge();
    watch_.merge(seat->watch);
  }
  return leg.plan->cost() <= kSmallScanBytes;
}

void Scan::beginRound() {
  seats_.resize(options_.threads);
  team_ = std::make_shared<ThreadTeam>(job_, options_.threads, [this](size_t number) {
    std::unique_ptr<Seat>& seat = seats_[number];
    if (!seat) seat = newSeat(number);
    return step(*seat);
  });
}

Round Scan::run() {
  beginRound();
  try {
    team_->run();
  } catch (...) {
    cut_ = {.failure = std::current_exception()};
  }
  return endRound();
}

void Scan::start(std::function<void()> done) {
  beginRound();
  const std::shared_ptr<ThreadTeam> team = team_;
  team->start([this, done = std::move(done)](std::exception_ptr failure) {
    if (failure) cut_ = {.failure = std::exchange(failure, nullptr)};
    done();
  });
}

Outcome Scan::step(Seat& seat) {
  // It outlives the lock, so that closing a file holds up no other thread.
  std::shared_ptr<const Snapshot> released;
  std::unique_lock lock(mutex_);
  for (; current_ < legs_.size() && legs_[current_].isSpent(); ++current_)
    passed_ += legs_[current_].size;
  if (cut_ || current_ == legs_.size() || sink_.satisfied()) return Outcome::Done;
  released = releaseSpentLeg();
  if (released) return Outcome::More;

  Leg& leg = legs_[current_];
  if (leg.state != Leg::State::Planned) return planAhead(seat, lock);
  job_->progress.mark(passed_ + std::min(leg.handedOut, leg.size));
  std::optional<Chunk> chunk;
  try {
    const uint64_t grain = options_.grain;
    if (!leg.failure)
      chunk = leg.plan->next(std::clamp(scanned_, grain / kFirstChunkDivisor, grain),
                             sink_.appetite() == Sink::Appetite::Cells);
  } catch (...) {
    leg.failure = failureIn(leg.part);
  }
  if (leg.failure) cutAt({.chunk = chunks_, .failure = leg.failure});
  if (!chunk) return Outcome::More;

  const size_t number = current_;
  const Turn turn = handOut(leg, *chunk);
  lock.unlock();
  return read(seat, number, *chunk, turn);
}

// Chunks go out in order, so a thread that finds the current part being planned plans a later one.
Outcome Scan::planAhead(Seat& seat, std::unique_lock<std::mutex>& lock) {
  while (unplanned_ < legs_.size() && legs_[unplanned_].state != Leg::State::Unplanned)
    ++unplanned_;
  // Each part that is planned holds its file.
  if (unplanned_ == legs_.size() || unplanned_ > held_ + 2 * options_.threads) return Outcome::Wait;
  Leg* leg = &legs_[unplanned_];
  leg->state = Leg::State::Planning;
  if (leg != &legs_.back()) team_->recruit();
  const uint64_t knownSize = leg->size;
  lock.unlock();
  std::exception_ptr failure;
  try {
    if (!leg->plan) leg->open(options_.reverse);
    prepare(leg->part, *leg->plan, seat, false);
  } catch (...) {
    failure = failureIn(leg->part);
  }
  lock.lock();
  job_->progress.setTotal(job_->progress.total() + leg->size - knownSize);
  leg->failure = std::move(failure);
  leg->state = Leg::State::Planned;
  return Outcome::More;
}

Turn Scan::handOut(Leg& leg, Chunk& chunk) {
  // A raw search skips records without seeing their types, so a sample of them is tested for the
  // `Watch`. A test of whole records needs no such sample.
  constexpr uint64_t kWhollyWatchedBytes = uint64_t{4} << 20;
  constexpr uint64_t kWatchedShare = 64;
  const bool testsWholeRecords = filter_.fields.size() == 1 && filter_.fields.path(0).empty();
  if (options_.testsAll) chunk.unsearched = chunk.bytes;
  else if (watch_.rules() != nullptr && !testsWholeRecords)
    chunk.unsearched = scanned_ < kWhollyWatchedBytes ? chunk.bytes : chunk.bytes / kWatchedShare;

  const bool isLong = scanned_ >= options_.grain / 4;
  scanned_ += chunk.bytes;
  leg.handedOut += chunk.bytes;
  ++leg.readers;
  if (isLong || chunk.bytes > options_.grain) {
    // Earlier seeks may have turned read-ahead off, which would make a cold scan very slow.
    if (chunk.route != Route::Columns) leg.part.snapshot->source().advise(Access::Sequential);
    // Each chunk that leaves work behind brings in one more thread.
    if (!leg.plan->done() || &leg != &legs_.back()) team_->recruit();
  }
  return {chunks_++, scanned_};
}

Outcome Scan::read(Seat& seat, size_t leg, const Chunk& chunk, Turn turn) {
  const Part& part = legs_[leg].part;
  if (!seat.matches || &seat.matches->part() != &part) {
    seat.matches.emplace(part, filter_, sink_.fields(), seat.layouts, seat.watch, options_.reverse);
    seat.snapshot = part.snapshot;
  }
  Matches& matches = *seat.matches;

  Cut cut{.chunk = turn.number, .keepsChunk = true, .leg = leg};
  const Stamp stamp = part.snapshot->source().stamp();
  std::optional<uint64_t> stoppedAt;
  bool goOn = false;
  try {
    seat.watch.startChunk(turn.scanned);
    seat.intake->startChunk(turn);
    stoppedAt = matches.feed(chunk, *seat.intake);
    goOn = seat.intake->endChunk();
  } catch (...) {
    cut.failure = failureIn(part, &matches);
  }
  try {
    part.snapshot->source().checkSince(stamp);
  } catch (...) {
    // Nothing that was read from a file that has changed can be trusted.
    cut = {.chunk = turn.number, .failure = failureIn(part)};
  }
  const std::scoped_lock lock(mutex_);
  --legs_[leg].readers;
  if (!cut.failure && !stoppedAt) return goOn ? Outcome::More : Outcome::Done;

  cut.boundary = stoppedAt.value_or(0);
  cutAt(std::move(cut));
  return Outcome::Done;
}

void Scan::cutAt(Cut cut) {
  if (!cut_ || cut.chunk < cut_->chunk) cut_ = std::move(cut);
}

Round Scan::endRound() {
  team_.reset();
  const std::vector<std::unique_ptr<Seat>> seats = std::move(seats_);
  const std::optional<Cut> cut = std::exchange(cut_, {});
  const size_t chunks = std::exchange(chunks_, 0);
  if (cut && cut->failure) failure_ = cut->failure;
  for (const std::unique_ptr<Seat>& seat : seats) {
    if (!seat) continue;
    seat->matches.reset();
    watch_.merge(seat->watch);
    if (!failure_) seat->intake->merge();
  }
  Round rows = sink_.drain(cut ? cut->chunk + (cut->keepsChunk ? 1 : 0) : chunks);

  held_ = unplanned_ = 0;
  for (; current_ != 0; --current_) passed_ -= legs_[current_ - 1].size;
  if (cut && !cut->failure) {
    watch_.counts.hasRepeats = true;
    legs_[cut->leg].plan->resumeAt(cut->boundary);
    for (size_t later = cut->leg + 1; later < legs_.size(); ++later) {
      if (std::optional<Plan>& plan = legs_[later].plan) plan->restart();
    }
  }
  dropSpentLegs();
  // What lies past a sink's limit was read only because threads run ahead.
  if (sink_.satisfied()) failure_ = nullptr;
  if (failure_ && rows.empty()) std::rethrow_exception(failure_);
  return rows;
}

// Legs go in order, so that no chunk before this one can still stop the round and have it reread.
std::shared_ptr<const Snapshot> Scan::releaseSpentLeg() {
  if (held_ == current_ || legs_[held_].readers != 0) return nullptr;
  Leg& leg = legs_[held_++];
  leg.plan.reset();
  return std::move(leg.part.snapshot);
}

// Each leg releases its file.
void Scan::dropSpentLegs() {
  if (failure_ || sink_.satisfied()) legs_.clear();
  for (; !legs_.empty() && legs_.front().isSpent(); legs_.pop_front())
    passed_ += legs_.front().size;
}

}  // namespace cborseek
