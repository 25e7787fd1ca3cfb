#include "query/groups/groups.hpp"

namespace cborseek {

Groups::Groups(const Aggregation& aggregation, Pass& pass, const Partitions<Groups>* earlier)
    : earlier_(earlier) {
  for (size_t metric = 0; metric < aggregation.metrics.size(); ++metric)
    columns_.push_back(MetricColumn::create(aggregation.metrics[metric], pass, metric));
}

size_t Groups::held() const {
  size_t held = size();
  for (const auto& column : columns_) held += column ? column->held() : 0;
  return held;
}

std::span<const uint32_t> Groups::number(std::span<const HashedKey> keys) {
  const size_t known = size();
  if (expectsRepeats_) table_.number(keys, numbers_);
  else table_.append(keys, numbers_);
  if (size() == known) return numbers_;
  records_.resize(size());
  for (const auto& column : columns_) {
    if (column) column->resize(size());
  }
  for (size_t group = known; earlier_ != nullptr && group < size(); ++group) {
    const HashedKey key = HashedKey::of(table_.keys()[group]);
    const Groups* before = earlier_->partOf(key);
    const std::optional<uint32_t> same =
        before != nullptr ? before->table_.find(key) : std::nullopt;
    for (size_t metric = 0; same && metric < columns_.size(); ++metric) {
      if (columns_[metric]) columns_[metric]->inherit(group, *before->columns_[metric], *same);
    }
  }
  return numbers_;
}

void Groups::add(Vectors& matches, std::span<const uint32_t> groups) {
  for (const uint32_t group : groups) ++records_[group];
  for (const auto& column : columns_) {
    if (column) column->add(matches, groups);
  }
}

void Groups::addAll(Vectors& matches, std::span<const HashedKey> key) {
  addCount(key, matches.rows().size());
  for (const auto& column : columns_) {
    if (!column) continue;
    numbers_.resize(matches.rows().size(), numbers_[0]);
    column->add(matches, numbers_);
  }
}

void Groups::addCount(std::span<const HashedKey> key, uint64_t records) {
  number(key);
  records_[numbers_[0]] += records;
}

void Groups::clear(bool expectsRepeats) {
  expectsRepeats_ = expectsRepeats;
  table_.clear();
  records_.clear();
  for (const auto& column : columns_) {
    if (column) column->resize(0);
  }
}

void Groups::handIn(std::span<const GroupId> ids) {
  for (const auto& column : columns_) {
    if (column) column->handIn(ids);
  }
}

std::span<const uint32_t> Groups::merge(const Groups& other, std::span<const HashedKey> keys,
                                        std::span<const uint32_t> theirs) {
  number(keys);
  for (size_t index = 0; index < theirs.size(); ++index)
    records_[numbers_[index]] += other.records_[theirs[index]];
  for (size_t metric = 0; metric < columns_.size(); ++metric) {
    if (columns_[metric]) columns_[metric]->merge(numbers_, *other.columns_[metric], theirs);
  }
  return numbers_;
}

bool Groups::settle(size_t partition) {
  bool settled = true;
  for (const auto& column : columns_) settled &= !column || column->settle(partition);
  return settled;
}

}  // namespace cborseek
