#include "query/scan.hpp"

#include "read/lost_items.hpp"

namespace cborseek {
namespace {

// The first chunk, as a fraction of the grain.
constexpr uint64_t kFirstChunkDivisor = 16;
// Reading this much takes about as long as a trip to another thread and back.
constexpr uint64_t kSmallScanBytes = uint64_t{512} << 10;

}  // namespace

Scan::Scan(RecordList records, const Filter& filter, Span range, ScanOptions options,
           const std::atomic<bool>& cancelled)
    : records_(std::move(records)),
      filter_(filter),
      range_(range),
      options_(options),
      cancelled_(cancelled),
      chunker_(records_, options.reverse, [this] { checkpoint(); }) {}

void Scan::checkpoint() const {
  if (cancelled_.load(std::memory_order_relaxed)) progress_->cancel();
  progress_->report(std::min(bytes(), progress_->total()));
}

const Plan& Scan::plan(Groups* groups, Progress& progress, bool exact) {
  progress_ = &progress;
  progress.setTotal(records_.snapshot->data().size());
  if (plan_) return *plan_;

  std::optional<uint64_t> count = chunker_.knownCount();
  if (!count && (exact || options_.reverse) && range_.begin < range_.end)
    count = chunker_.countUpTo(range_.end);
  range_.end = std::min(range_.end, count.value_or(kOpenEnd));
  plan_ = range_.begin < range_.end ? planScan(records_, filter_, range_, count.has_value(), groups)
                                    : Plan();
  chunker_.follow(*plan_);
  return *plan_;
}

bool Scan::isSmall(Groups* groups) {
  if (records_.array || !chunker_.knownCount() || !plansQuickly(records_, filter_, groups))
    return false;
  Progress unwatched;
  uint64_t records = 0;
  for (const Stretch& stretch : plan(groups, unwatched))
    records += stretch.needsReading() ? stretch.positions.size() : 0;
  // Below this size the number of records sets the time.
  constexpr uint64_t kLeastRecordBytes = 64;
  return records <= kSmallScanBytes / std::max(chunker_.recordBytes(), kLeastRecordBytes);
}

void Scan::run(const FieldSet& wanted, Progress& progress,
               const std::function<void(ScanThread&)>& body) {
  if (done()) return;
  progress_ = &progress;

  Round round{wanted, body};
  round_ = &round;
  work();
  // No helper is added from here on.
  pause();
  round.helpers.clear();
  round_ = nullptr;

  records_.snapshot->source().check();
  if (round.failure) std::rethrow_exception(round.failure);
}

void Scan::pause() {
  const std::scoped_lock lock(mutex_);
  round_->paused = true;
}

void Scan::work() {
  std::optional<ScanThread> thread;
  try {
    round_->body(thread.emplace(*this, round_->wanted));
  } catch (...) {
    const std::scoped_lock lock(mutex_);
    round_->paused = true;
    const size_t chunk = thread ? thread->number() : 0;
    if (chunk >= round_->failedChunk) return;
    round_->failedChunk = chunk;
    round_->failure = thread ? thread->locatedError() : std::current_exception();
  }
}

bool Scan::claim(ScanThread& thread) {
  const std::scoped_lock lock(mutex_);
  if (round_->paused) return false;
  thread.number_ = round_->chunks++;
  thread.position_ = kOpenEnd;
  checkpoint();

  const uint64_t grain = options_.grain;
  const std::optional<Chunk> chunk =
      chunker_.next(std::clamp(bytes(), grain / kFirstChunkDivisor, grain));
  if (!chunk) return false;
  thread.chunk_ = *chunk;
  thread.ends_.clear();

  const bool isLong = bytes_.fetch_add(chunk->bytes, std::memory_order_relaxed) >= grain / 4;
  // Earlier seeks may have turned read-ahead off, which would make a cold scan very slow.
  if (isLong && !std::exchange(advised_, true))
    records_.snapshot->source().advise(Access::Sequential);
  // Each chunk that leaves work behind brings in one more thread.
  if (isLong && !done() && round_->helpers.size() + 1 < options_.threads)
    addHelper(round_->helpers, [this] { work(); });
  return true;
}

void ScanThread::findEnds(FieldReader& fields, Place record) {
  if (scan_.records_.array) return;
  // Lanes cost about half of a skip, so they pay only if they spare more than that.
  const uint64_t looked = fields.look(resolver_, record) - record.offset;
  if (looked > chunk_.bytes / chunk_.positions.size() * 3 / 5) return;
  ends_.find(scan_.records_.snapshot->items(), resolver_.reader(),
             {position_, chunk_.positions.end}, record.offset);
}

Place ScanThread::firstPlace() {
  Place place = chunk_.anchor;
  if (const uint64_t before = chunk_.positions.begin - chunk_.anchorPosition; before != 0)
    place.offset = skip(resolver_.reader(), scan_.records_.snapshot->nodes(), place.offset, before);
  return place;
}

std::exception_ptr ScanThread::locatedError() const {
  try {
    throw;
  } catch (const Error& error) {
    Error located = error;
    if (error.offset && !error.item && !scan_.records_.array && position_ != kOpenEnd)
      located.item = position_;
    nameLostItems(located, *scan_.records_.snapshot);
    return std::make_exception_ptr(located);
  } catch (...) {
    return std::current_exception();
  }
}

}  // namespace cborseek
