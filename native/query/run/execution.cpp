#include "query/run/execution.hpp"

namespace cborseek {
namespace {

// The first slabs of sorted rows are small, so that the first rows come soon. Each slab visits
// every file, so their size grows quickly.
constexpr uint64_t kFirstSlabGrains = 4;
constexpr uint64_t kSlabGrowth = 8;
constexpr uint64_t kMostSlabGrains = 32;

}  // namespace

Execution::Execution(ByteView encoded, std::shared_ptr<Job> job, MakeSink makeSink)
    : request_(encoded),
      workers_{std::move(job), request_.options.threads},
      watch_(request_.watching ? &*request_.watching : nullptr),
      kept_(request_.projection) {
  if (request_.output["name"].text() != "rows")
    sink_ = makeSink(request_, hasStage() ? Projection() : kept_);
  if (hasStage() && sink_) {
    relay_.emplace(*sink_, watch_, workers_);
    if (sink_->counts() && sink_->fields().size() == 0) kept_.columns.emplace();
  }
  if (!request_.latest) {
    startOver();
    return;
  }
  scan_.emplace(request_.filter, latest_.emplace(*request_.latest), watch_, request_.options,
                workers_.job);
}

void Execution::startOver() {
  scan_.reset();
  slab_.reset();
  slabBytes_ = 0;
  Sink* first = sink_.get();
  if (request_.ordering) first = &order_.emplace(*request_.ordering);
  else if (hasStage() || !sink_)
    first = &limit_.emplace(kept_, request_.limit.value_or(UINT64_MAX),
                            request_.output["timePath"].text());
  if (latestPicks_) scanPicks(*first);
  else scan_.emplace(request_.filter, *first, watch_, request_.options, workers_.job);
}

void Execution::scanPicks(Sink& sink) {
  ScanOptions inFileOrder = request_.options;
  inFileOrder.reverse = false;
  scan_.emplace(everything_, sink, watch_, inFileOrder, workers_.job);
}

std::optional<std::span<Pick>> Execution::picks() {
  if (slab_) return slab_->picks();
  return latestPicks_ ? std::optional(std::span(*latestPicks_)) : std::nullopt;
}

void Execution::narrowToPicks(Part& part) {
  const std::optional<std::span<Pick>> all = picks();
  if (!all) return;
  const auto from = [&](uint64_t position) {
    return std::ranges::lower_bound(*all, part.first + position, {}, &Pick::position);
  };
  part.picks = {from(part.range.begin), from(part.range.end)};
}

Execution::State Execution::state() const {
  if (failure_) return State::Ready;
  if (phase_ == Phase::Starting) return State::WantsPass;
  if (phase_ == Phase::Done || (relay_ && sink_->satisfied())) return State::Done;
  const bool hasRead = phase_ == Phase::Scanning && scan_->done() && !scan_->satisfied();
  return hasRead ? State::WantsParts : State::Ready;
}

void Execution::add(Part part) {
  if (relay_ && part.snapshot) {
    relay_->limits = part.snapshot->options().limits;
    // A row is one level above its columns.
    if (kept_.columns) ++relay_->limits.maxDepth;
    relay_->structuralTags = part.structuralTags;
  }
  narrowToPicks(part);
  scan_->add(std::move(part));
}

void Execution::endPass() { phase_ = slab_ ? Phase::Giving : Phase::Ending; }

Scan::Explanation Execution::explain(Part part) {
  narrowToPicks(part);
  return scan_->explain(part);
}

bool Execution::isSmall() {
  constexpr size_t kFewThings = 500;
  if (phase_ == Phase::Scanning) return scan_->isSmall();
  return (slab_ ? slab_->held() : 0) + (order_ ? order_->held() : 0) +
             (latest_ ? latest_->held() : 0) + (sink_ ? sink_->held() : 0) <=
         kFewThings;
}

Round Execution::run() {
  if (failure_) std::rethrow_exception(failure_);
  return phase_ == Phase::Scanning ? follow(scan_->run()) : advance();
}

Round Execution::endRound() { return follow(scan_->endRound()); }

Round Execution::follow(Round rows) {
  if (scan_->satisfied()) phase_ = sink_ ? Phase::Ending : Phase::Done;
  if (!relay_ || rows.empty()) return rows;
  return relay(rows.size(), [&](size_t piece) { return std::move(rows[piece]); });
}

Round Execution::relay(size_t pieces, const std::function<Rows(size_t)>& pieceAt) {
  if (relay_) return relay_->feed(pieces, pieceAt, failure_);
  Round round(pieces);
  workers_.forEach(pieces, [&](size_t piece, size_t /*seat*/) { round[piece] = pieceAt(piece); });
  return round;
}

// A round after the scan of a pass.
Round Execution::advance() {
  if (slab_ && slab_->held() != 0) {
    const std::vector<Span> pieces = slab_->nextPieces();
    return relay(pieces.size(), [&](size_t piece) { return slab_->copy(pieces[piece]); });
  }
  scan_.reset();
  if (latest_) {
    noteSeen(latest_->fields());
    latestPicks_ = latest_->takePicks();
    latest_.reset();
    startOver();
    phase_ = Phase::Starting;
    return {};
  }
  if (!slab_) noteSeen(order_ ? order_->fields() : sink_ ? sink_->fields() : kept_.fields);
  if (!order_ || order_->held() == 0) return endMatches();

  const uint64_t grain = request_.options.grain;
  slabBytes_ =
      std::clamp(slabBytes_ * kSlabGrowth, grain / kFirstSlabGrains, grain * kMostSlabGrains);
  slab_.reset();
  slab_.emplace(order_->nextPicks(slabBytes_), kept_);
  scanPicks(*slab_);
  phase_ = Phase::Starting;
  return {};
}

// Later passes meet the same values again.
void Execution::noteSeen(const FieldSet& read) {
  if (!request_.watching) return;
  const FieldSet& tested = request_.filter.fields;
  for (size_t field = 0; field < tested.size(); ++field)
    request_.watching->tested.insert(tested.path(field));
  for (size_t field = 0; field < read.size(); ++field)
    request_.watching->read.insert(read.path(field));
}

Round Execution::endMatches() {
  if (slab_) phase_ = Phase::Ending;
  slab_.reset();
  if (sink_ && phase_ == Phase::Ending && !sink_->endPass(workers_)) {
    startOver();
    phase_ = Phase::Starting;
    return {};
  }
  Round rows = sink_ ? sink_->nextRows() : Round();
  phase_ = sink_ && sink_->held() != 0 ? Phase::Giving : Phase::Done;
  return rows;
}

Buffer Execution::report() const {
  Buffer out;
  Report report(out);
  watch_.report(report);
  if (sink_) sink_->report(report);
  return out;
}

}  // namespace cborseek
