#include "query/sinks/group_sink.hpp"

#include <numeric>

#include "query/sinks/block_counter.hpp"

namespace cborseek {
namespace {

// A thread hands in its groups at this size, so that memory does not grow with the threads.
constexpr size_t kMostGroupsPerThread = 1 << 15;

// The results of all groups, as encoded cells.
class Table {
 public:
  explicit Table(const Groups& groups)
      : times_(*groups.aggregation().times),
        width_(groups.aggregation().keys.size() + groups.aggregation().metrics.size()) {
    for (size_t group = 0; group < groups.size(); ++group) groups.appendCells(group, bytes_);
    Resolver& resolver = *resolver_.emplace(bytes_.view());
    while (starts_.back() < bytes_.size())
      starts_.push_back(skip(resolver.reader(), starts_.back()));
  }

  ByteView cell(size_t group, size_t column) const {
    const size_t number = group * width_ + column;
    return bytes_.view().subspan(starts_[number], starts_[number + 1] - starts_[number]);
  }

  // All cells of a row, which start with its keys.
  ByteView row(size_t group) const {
    return bytes_.view().subspan(starts_[group * width_],
                                 starts_[(group + 1) * width_] - starts_[group * width_]);
  }

  // A missing key sorts just after null, and containers by their bytes.
  std::weak_ordering orderCells(size_t left, size_t right, size_t column) {
    const auto valueOf = [&](size_t group) {
      Resolver& resolver = **resolver_;
      const Value stored = resolver.resolve({starts_[group * width_ + column]});
      Scalar value = readScalar(resolver, stored);
      if (value.type == Scalar::Type::Null || value.type == Scalar::Type::Other)
        value.bytes = cell(group, column);
      return times_.sortable(value);
    };
    // The digits of a decimal do not outlast the next read.
    Scalar first = valueOf(left);
    const std::string digits(first.derived ? asText(first.bytes) : "");
    if (first.derived) first.bytes = asBytes(digits);
    return order(first, valueOf(right));
  }

 private:
  const TimeRules& times_;
  size_t width_;
  Buffer bytes_;
  std::vector<uint64_t> starts_{0};
  std::optional<BytesResolver> resolver_;
};

void appendRow(const Aggregation& aggregation, const Table& table, size_t group, Buffer& out) {
  const size_t keys = aggregation.keys.size();
  const size_t columns = keys + aggregation.metrics.size();
  const auto isPresent = [&](size_t column) {
    return table.cell(group, column)[0] != Groups::kMissing;
  };
  uint64_t count = 0;
  for (size_t column = 0; column < columns; ++column) count += isPresent(column) ? 1 : 0;
  appendHead(out, Kind::Map, count);
  for (size_t column = 0; column < columns; ++column) {
    if (!isPresent(column)) continue;
    appendText(out, column < keys ? aggregation.keys[column].name
                                  : aggregation.metrics[column - keys].name);
    out.append(table.cell(group, column));
  }
}

}  // namespace

class GroupSink::GroupIntake final : public Intake {
 public:
  explicit GroupIntake(GroupSink& sink) : sink_(sink), own_(sink.newGroups()) {}

  bool take(Matches& matches) override {
    matches.forAll([&] { own_.add(matches.fields()); });
    if (own_.size() >= kMostGroupsPerThread) merge();
    return true;
  }

  std::unique_ptr<Counter> counter(Summaries* summaries) override {
    return sink_.counts() ? std::make_unique<BlockCounter>(own_, summaries) : nullptr;
  }

  void merge() override {
    const std::scoped_lock lock(sink_.mutex_);
    sink_.groups_.merge(std::exchange(own_, sink_.newGroups()));
  }

 private:
  GroupSink& sink_;
  Groups own_;
};

std::unique_ptr<Sink::Intake> GroupSink::intake() { return std::make_unique<GroupIntake>(*this); }

size_t GroupSink::held() const {
  // Choosing among so many numbers takes about as long as sorting one group.
  constexpr int64_t kNumbersPerGroup = 100;
  const int64_t room =
      aggregation_.metrics.empty() ? aggregation_.mostKept : aggregation_.metrics[0].room->load();
  return groups_.size() +
         static_cast<size_t>(std::max<int64_t>(aggregation_.mostKept - room, 0) / kNumbersPerGroup);
}

Rows GroupSink::finish() {
  // Each pass leaves a thousandth of a window, so only records that keep changing need so many.
  constexpr int kMostPasses = 12;
  const Aggregation& aggregation = aggregation_;
  unfinished_ = !groups_.settle();
  if (unfinished_) {
    if (++passes_ == kMostPasses)
      throw Error(code::kFileChanged, "the records keep changing between the passes of a quantile");
    earlier_ = std::make_unique<Groups>(std::move(groups_));
    groups_ = newGroups();
    for (const Metric& metric : aggregation.metrics) *metric.room = aggregation.mostKept;
    return {};
  }
  Table table(groups_);
  std::vector<Aggregation::SortKey> sortKeys = aggregation.orderBy;
  for (size_t key = 0; key < aggregation.keys.size(); ++key) sortKeys.push_back({key, false});
  const auto before = [&](size_t left, size_t right) {
    for (const auto [column, descending] : sortKeys) {
      const std::weak_ordering rank = table.orderCells(left, right, column);
      if (std::is_neq(rank)) return std::is_lt(rank) != descending;
    }
    // Keys that sort alike, as two spellings of one time do.
    return asText(table.row(left)) < asText(table.row(right));
  };

  std::vector<size_t> sorted(groups_.size());
  std::iota(sorted.begin(), sorted.end(), size_t{0});
  if (aggregation.limit < sorted.size()) {
    const auto cut = sorted.begin() + static_cast<ptrdiff_t>(aggregation.limit);
    std::ranges::nth_element(sorted, cut, before);
    sorted.erase(cut, sorted.end());
  }
  std::ranges::sort(sorted, before);

  Rows rows;
  for (const size_t group : sorted) {
    appendRow(aggregation, table, group, rows.bytes);
    rows.endRow(rows.size());
  }
  return rows;
}

}  // namespace cborseek
