#include "query/groups/group_sink.hpp"

#include "query/groups/block_counter.hpp"
#include "query/groups/coded_groups.hpp"
#include "query/groups/group_order.hpp"

namespace cborseek {

class GroupSink::GroupIntake final : public Intake {
 public:
  explicit GroupIntake(GroupSink& sink)
      : sink_(sink), keys_(sink.aggregation_), own_(sink.newGroups()) {}

  std::optional<Row> take(Vectors& matches) override {
    // A thread hands in its own at this size, so they stay in its cache, and memory does not grow
    // with the threads.
    constexpr size_t kMostHeld = size_t{1} << 14;
    constexpr uint64_t kMostKeyBytes = uint64_t{4} << 20;
    if (sink_.aggregation_.keys.empty()) own_->addAll(matches, keys_.ofValues({}));
    else own_->add(matches, coded_.numbersOf(matches, keys_, *own_));
    records_ += matches.rows().size();
    if (own_->held() >= kMostHeld || own_->keys().bytes() >= kMostKeyBytes) merge();
    return {};
  }

  std::unique_ptr<Counter> counter(const Part& /*part*/, Summaries* summaries) override {
    if (!sink_.counts()) return nullptr;
    return std::make_unique<BlockCounter>(sink_.aggregation_, summaries,
                                          [this](auto values, uint64_t records) {
                                            if (records != 0)
                                              own_->addCount(keys_.ofValues(values), records);
                                          });
  }

  void merge() override {
    Gathered& all = *sink_.gathered_;
    const uint64_t most = std::min(sink_.aggregation_.maxGroups, GroupId::kMost);
    std::vector<GroupId> ids(own_->size());
    all.groups.distribute(own_->keys(), [&](size_t number, auto keys, auto theirs) {
      std::unique_ptr<Groups>& part = all.groups[number];
      if (!part) part = sink_.newGroups();
      const size_t known = part->size();
      const std::span<const uint32_t> ours = part->merge(*own_, keys, theirs);
      for (size_t index = 0; index < ours.size(); ++index)
        ids[theirs[index]] = {number, ours[index]};
      const uint64_t total = all.count += part->size() - known;
      if (total <= most) return;
      throw Error(code::kLimit, "there are more than " + std::to_string(most) + " groups")
          .about("maxGroups", "narrow the query, or raise `maxGroups`");
    });
    own_->handIn(ids);
    // Where keys seldom repeat, looking for them twice is a waste. That may change, so it looks
    // again.
    constexpr uint64_t kMergesPerLook = 8;
    const bool hasRepeats = own_->size() < std::exchange(records_, 0) / 2;
    coded_.forget();
    own_->clear(hasRepeats || ++merges_ % kMergesPerLook == 0);
  }

  void addEmptyGroup(std::span<const std::optional<Scalar>> key = {}) {
    own_->addCount(keys_.ofValues(key), 0);
  }

 private:
  GroupSink& sink_;
  GroupKeys keys_;
  CodedGroups coded_;
  std::unique_ptr<Groups> own_;
  // Since the last merge.
  uint64_t records_ = 0;
  uint64_t merges_ = 0;
};

GroupSink::GroupSink(Aggregation aggregation)
    : aggregation_(std::move(aggregation)), ranking_(aggregation_.limit) {
  startPass();
}

void GroupSink::startPass() {
  earlier_ = std::exchange(gathered_, std::make_unique<Gathered>());
  gathered_->pass.room = aggregation_.mostKept;
  for (const Metric& metric : aggregation_.metrics) {
    const bool isDistinct = metric.measure == Metric::Measure::Distinct;
    gathered_->pass.values.push_back(isDistinct ? std::make_unique<DistinctValues>() : nullptr);
  }
  if (!aggregation_.keys.empty()) return;
  // With no keys there is one group, even of no records.
  GroupIntake first(*this);
  first.addEmptyGroup();
  first.merge();
}

std::unique_ptr<Groups> GroupSink::newGroups() const {
  return std::make_unique<Groups>(aggregation_, gathered_->pass,
                                  earlier_ ? &earlier_->groups : nullptr);
}

std::unique_ptr<Sink::Intake> GroupSink::intake() { return std::make_unique<GroupIntake>(*this); }

size_t GroupSink::held() const {
  // Choosing among so many numbers, or counting so many bytes of distinct values, takes about as
  // long as sorting one group.
  constexpr int64_t kNumbersPerGroup = 32;
  constexpr uint64_t kBytesPerGroup = 2048;
  if (isRanked_) return ranking_.size();
  uint64_t distinctBytes = 0;
  for (const auto& values : gathered_->pass.values)
    distinctBytes += values ? values->bytes.load() : 0;
  return gathered_->count + distinctBytes / kBytesPerGroup +
         static_cast<size_t>((aggregation_.mostKept - gathered_->pass.room) / kNumbersPerGroup);
}

// Buckets with no records are part of a histogram's shape, so they are filled in.
void GroupSink::fill(Aggregation::Window window) {
  // A longer histogram keeps only the buckets that have records.
  constexpr size_t kMostBuckets = 10'000;
  const std::optional<Bucket>& bucket = aggregation_.keys.at(0).bucket;
  if (!bucket || gathered_->count > kMostBuckets) return;
  std::vector<Instant> known;
  for (size_t part = 0; part < kPartitions; ++part) {
    const Groups* groups = gathered_->groups[part].get();
    for (size_t group = 0; groups != nullptr && group < groups->size(); ++group) {
      BytesResolver key(groups->keys()[group]);
      const Scalar start = readScalar(*key, key->resolve({}));
      if (start.type == Scalar::Type::Instant) known.push_back(start.instant);
    }
  }
  if (known.empty()) return;
  const auto [first, last] = std::ranges::minmax(known);
  const auto startsBetween = [&](Instant since, Instant until) {
    std::vector<Instant> starts;
    for (Instant at = bucket->floor(since); at < until && starts.size() <= kMostBuckets;
         at = bucket->next(at))
      starts.push_back(at);
    return starts.size() <= kMostBuckets ? starts : std::vector<Instant>();
  };
  std::vector<Instant> starts = startsBetween(std::min(window.since.value_or(first), first),
                                              std::max(window.until.value_or(last), last));
  if (starts.empty()) starts = startsBetween(first, last);
  GroupIntake empty(*this);
  for (const Instant start : starts)
    empty.addEmptyGroup(std::array{std::optional(Scalar::time(start))});
  empty.merge();
}

bool GroupSink::endPass(const Workers& workers) {
  // Each pass leaves a fraction of a window, so only records that keep changing need so many.
  constexpr int kMostPasses = 40;
  constexpr size_t kFewGroups = 2000;
  const Workers enough{workers.job, held() <= kFewGroups ? 1 : workers.threads};
  Partitions<Groups>& groups = gathered_->groups;
  earlier_.reset();
  if (aggregation_.filled) fill(*aggregation_.filled);
  for (const std::unique_ptr<DistinctValues>& values : gathered_->pass.values) {
    if (values) values->count();
  }

  std::atomic<bool> isSettled = true;
  enough.forEach(kPartitions, [&](size_t part, size_t /*seat*/) {
    if (groups[part] && !groups[part]->settle(part)) isSettled = false;
  });
  if (!isSettled) {
    if (++passes_ == kMostPasses)
      throw Error(code::kFileChanged, "the records keep changing between the passes of a quantile");
    startPass();
    return false;
  }

  enough.forEach(kPartitions, [&](size_t part, size_t /*seat*/) {
    if (!groups[part]) return;
    groups[part]->close();
    Buffer run = sortGroups(aggregation_, *groups[part], part);
    const std::scoped_lock lock(mutex_);
    ranking_.add(std::move(run));
  });
  isRanked_ = true;
  return true;
}

Round GroupSink::nextRows() {
  constexpr size_t kRoundBytes = size_t{1} << 20;
  Round round;
  if (ranking_.size() == 0) return round;
  Rows& rows = round.emplace_back();
  while (ranking_.size() != 0 && rows.bytes.size() < kRoundBytes) {
    const GroupId id = groupOfSortKey(ranking_.pop());
    appendRow(*gathered_->groups[id.partition()], id.number(), rows.bytes);
    rows.endRow(0);
  }
  return round;
}

void GroupSink::appendRow(const Groups& groups, size_t group, Buffer& out) {
  OpenMap row(out, aggregation_.keys.size() + aggregation_.metrics.size());
  KeyParts parts(groups.keys()[group]);
  for (const Aggregation::GroupKey& key : aggregation_.keys) {
    if (const ByteView value = parts.next(); value[0] != kMissingKey)
      row.add(key.name).append(value);
  }
  for (size_t metric = 0; metric < aggregation_.metrics.size(); ++metric) {
    appendAsStored(row.add(aggregation_.metrics[metric].name),
                   groups.figureOf(group, metric, storage_));
  }
}

}  // namespace cborseek
