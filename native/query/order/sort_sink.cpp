#include "query/order/sort_sink.hpp"

#include "query/order/sort_key.hpp"

namespace cborseek {
namespace {

// A key ends in its record's place. The position comes first, and settles ties.
constexpr size_t kPositionBytes = 7;
constexpr size_t kOffsetBytes = 7;
constexpr size_t kSizeBytes = 3;
constexpr size_t kPickBytes = kPositionBytes + kOffsetBytes + kSizeBytes + 1;

uint64_t inTieOrder(uint64_t position, bool reverse) {
  return reverse ? position ^ (UINT64_MAX >> (64 - 8 * kPositionBytes)) : position;
}

void appendPick(Buffer& key, const Pick& pick, bool reverse) {
  key.appendBig(inTieOrder(pick.position, reverse), kPositionBytes);
  key.appendLittle(pick.offset, kOffsetBytes);
  key.appendLittle(pick.size, kSizeBytes);
  key.push(pick.revision);
}

Pick pickOf(ByteView key, bool reverse) {
  const uint8_t* bytes = key.last(kPickBytes).data();
  return {inTieOrder(loadBig(bytes, kPositionBytes), reverse),
          loadLittle(bytes + kPositionBytes, kOffsetBytes),
          static_cast<uint32_t>(loadLittle(bytes + kPositionBytes + kOffsetBytes, kSizeBytes)),
          key.back()};
}

}  // namespace

class SortSink::SortIntake final : public Intake {
 public:
  explicit SortIntake(SortSink& sink)
      : sink_(sink), ordering_(sink.ordering_), own_(ordering_.limit) {}

  std::optional<Row> take(Vectors& matches) override {
    constexpr uint64_t kRunBytes = uint64_t{2} << 20;
    const bool hasKeys = !ordering_.keys.empty();
    const Ordering::Key first = hasKeys ? ordering_.keys.front() : Ordering::Key{};
    const Cell* cells = hasKeys ? matches[first.field] : nullptr;
    const LeadingBound bound(hasKeys ? own_.bound() : "", first.descending);
    for (const Row row : matches.rows()) {
      if (hasKeys && (bound.excludes(cells[row].plainNumber()) ||
                      (cells[row].type == Cell::Type::Missing && bound.excludesNull())))
        continue;
      key_.clear();
      for (const Ordering::Key& key : ordering_.keys) appendKey(key, matches, row);
      appendPick(key_, Pick::of(matches.batch(), row), ordering_.reverse);
      own_.add(key_.view());
    }
    if (own_.bytes() >= kRunBytes) merge();
    return {};
  }

  void merge() override {
    Buffer run = own_.takeSorted();
    const std::scoped_lock lock(sink_.mutex_);
    sink_.ranking_.add(std::move(run));
    if (sink_.ranking_.bytes() <= ordering_.mostBytes) return;
    throw Error(code::kLimit,
                "the keys to sort take over " + std::to_string(ordering_.mostBytes >> 20) + " MiB")
        .about("limit", "narrow the query, or set `limit`");
  }

 private:
  // Of several values, the one that comes first in this direction counts. None sorts as null does.
  void appendKey(const Ordering::Key& key, Vectors& matches, Row row) {
    const size_t begin = key_.size();
    const auto offer = [&](const Scalar& value) {
      const size_t rival = key_.size();
      appendSortKey(key_, ordering_.fields.sortable(key.field, value));
      if (key.descending) invertFrom(key_, rival);
      if (rival == begin) return;
      const std::string_view all = asText(key_.view());
      const std::string first(std::min(all.substr(begin, rival - begin), all.substr(rival)));
      key_.truncate(begin);
      key_.append(first);
    };
    matches.forEachValue(key.field, row, offer);
    if (key_.size() == begin) offer(Scalar());
  }

  SortSink& sink_;
  const Ordering& ordering_;
  KeySorter own_;
  Buffer key_;
};

std::unique_ptr<Sink::Intake> SortSink::intake() { return std::make_unique<SortIntake>(*this); }

std::optional<Leaders> SortSink::leaders() const {
  if (ordering_.limit == UINT64_MAX || ordering_.keys.empty()) return {};
  const auto [field, descending] = ordering_.keys.front();
  return Leaders{&ordering_.fields, field, descending, ordering_.limit};
}

std::vector<Pick> SortSink::nextPicks(uint64_t bytes) {
  // What a row takes beside its bytes while it waits.
  constexpr uint64_t kOverhead = 64;
  std::vector<Pick> picks;
  for (uint64_t taken = 0; taken < bytes && ranking_.size() != 0;)
    taken += picks.emplace_back(pickOf(ranking_.pop(), ordering_.reverse)).size + kOverhead;
  return picks;
}

}  // namespace cborseek
