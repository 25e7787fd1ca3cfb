#include "query/feeder.hpp"

namespace cborseek {

std::optional<Row> Feeder::feed(Sink::Intake& intake) {
  if (batch_.selection.empty()) return {};
  wanted_.fill();
  watch_.noteRead(wanted_);
  return intake.take(wanted_);
}

std::optional<size_t> Feeder::feed(std::span<const Pick> picks, Sink::Intake& intake) {
  constexpr size_t kAhead = 8;
  for (size_t first = 0; first < picks.size(); first += batch_.size()) {
    batch_.blamed = picks[first].position;
    batch_.start(resolver_, picks[first].offset);
    const Window& window = batch_.window();
    for (size_t next = first;
         next == first || (next < picks.size() && batch_.hasRoomAt(picks[next].offset)); ++next) {
      if (next + kAhead < picks.size()) {
        const uint64_t at = picks[next + kAhead].offset - window.begin;
        prefetchWithin(window.bytes, {at, at + std::min(picks[next + kAhead].size, 1024U)});
      }
      const Pick& pick = picks[next];
      const std::span<const Layouts::Fit> run = batch_.fit(pick.offset, 1);
      if (run.empty()) batch_.add({pick.position, pick.offset, pick.size, nullptr});
      else batch_.add({pick.position, pick.offset, run[0].size, run.data()});
    }
    batch_.selection.selectFirst(batch_.size());
    if (const std::optional<Row> last = feed(intake)) return first + *last + 1;
  }
  return {};
}

}  // namespace cborseek
