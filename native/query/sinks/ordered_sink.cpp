#include "query/sinks/ordered_sink.hpp"

namespace cborseek {
namespace {

constexpr uint64_t kLongestRound = uint64_t{256} << 20;
// What a row takes beside its bytes: its position and its end.
constexpr uint64_t kRowOverhead = 16;

void appendRows(Rows& to, const Rows& from, uint64_t limit) {
  const size_t count = std::min<uint64_t>(from.size(), limit - to.size());
  if (count == 0) return;
  const uint64_t base = to.bytes.size();
  to.bytes.append(from.bytes.view().first(from.ends[count - 1]));
  for (size_t row = 0; row < count; ++row) {
    to.positions.push_back(from.positions[row]);
    to.ends.push_back(base + from.ends[row]);
    if (!from.times.empty()) to.times.push_back(from.times[row]);
  }
}

}  // namespace

class OrderedSink::OrderedIntake final : public Intake {
 public:
  explicit OrderedIntake(OrderedSink& sink) : sink_(sink) {}
  bool take(Matches& matches) override { return sink_.take(matches); }

 private:
  OrderedSink& sink_;
};

std::unique_ptr<Sink::Intake> OrderedSink::intake() {
  return std::make_unique<OrderedIntake>(*this);
}

bool OrderedSink::take(Matches& matches) {
  std::unique_lock lock(mutex_);
  // Filled in place, so that the rows before a failure are kept.
  Rows& rows = pieces_[matches.turn().number];
  lock.unlock();
  fill(matches, rows);

  lock.lock();
  count_ += rows.size();
  output_ += rows.bytes.size() + kRowOverhead * rows.size();
  if (rows.size() == 0) pieces_.erase(matches.turn().number);
  scanned_ = std::max(scanned_, matches.turn().scanned);
  const bool longEnough = scanned_ - scannedBefore_ >= std::min(scannedBefore_, kLongestRound);
  return count_ < left_ && output_ < roundOutput_ && (count_ == 0 || !longEnough);
}

Rows OrderedSink::drain(size_t chunks) {
  Rows rows;
  for (const auto& [number, piece] : std::exchange(pieces_, {})) {
    if (number < chunks) appendRows(rows, piece, left_);
  }
  left_ -= rows.size();
  count_ = output_ = 0;
  scannedBefore_ = scanned_;
  return rows;
}

}  // namespace cborseek
