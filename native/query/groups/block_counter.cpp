#include "query/groups/block_counter.hpp"

namespace cborseek {

BlockCounter::BlockCounter(const Aggregation& aggregation, Summaries* summaries, Add add)
    : aggregation_(aggregation), add_(std::move(add)), key_(aggregation.keys.size()) {
  if (summaries == nullptr) return;
  blocks_ = summaries->blocks();
  for (const Aggregation::GroupKey& key : aggregation.keys)
    summaries_.push_back(summaries->field(aggregation.fields, key.field));
  if (key_.size() == 1 && summaries_[0] != nullptr) byValue_.resize(summaries_[0]->values().size());
}

bool BlockCounter::addAny(uint64_t matches) {
  if (key_.empty()) total_ += matches;
  return key_.empty();
}

bool BlockCounter::addInBlock(size_t block, uint64_t matches) {
  std::optional<size_t> tallied;
  for (size_t key = 0; key < key_.size(); ++key) {
    if (summaries_[key] == nullptr) return false;
    const FieldSummary::Entry& entry = (*summaries_[key])[block];
    if (!entry.singles) return false;
    if (findSharedKey(key, block)) continue;
    if (tallied || entry.form != SummaryForm::Tallies || matches != blocks_[block].items.size())
      return false;
    tallied = key;
  }

  if (tallied) addTallies(*tallied, block);
  else if (key_.empty()) total_ += matches;
  else add_(key_, matches);
  return true;
}

// Sets one part of `key_`, if all the records of a block of singles have it.
bool BlockCounter::findSharedKey(size_t key, size_t block) {
  const FieldSummary& summary = *summaries_[key];
  const FieldSummary::Entry& entry = summary[block];
  const uint64_t records = blocks_[block].items.size();
  key_[key].reset();
  if (entry.missing != 0) return entry.missing == records;

  const std::optional<Bucket>& bucket = aggregation_.keys[key].bucket;
  const auto shareBucket = [&](const Scalar& one, const Scalar& other) {
    return bucket && bucket->spans(one, other);
  };

  if (const auto tallies = summary.tallies(entry); !tallies.empty()) {
    const Scalar& first = summary.values()[tallies[0].value];
    const bool shared = std::ranges::all_of(tallies.subspan(1), [&](FieldSummary::Tally tally) {
      return shareBucket(first, summary.values()[tally.value]);
    });
    if (shared) key_[key] = first;
    return shared;
  }
  for (const FieldSummary::Range& range : summary.ranges(entry)) {
    const bool ordered = range.family == Family::Number || range.family == Family::Time;
    if (!ordered || range.records != records || !shareBucket(range.least, range.most)) continue;
    key_[key] = range.least;
    return true;
  }
  return false;
}

void BlockCounter::addTallies(size_t key, size_t block) {
  const FieldSummary& summary = *summaries_[key];
  const FieldSummary::Entry& entry = summary[block];
  key_[key].reset();
  add_(key_, entry.missing);
  for (const FieldSummary::Tally& tally : summary.tallies(entry)) {
    if (key_.size() == 1) {
      byValue_[tally.value] += tally.records;
    } else {
      key_[key] = summary.values()[tally.value];
      add_(key_, tally.records);
    }
  }
}

void BlockCounter::finish() {
  if (key_.empty()) add_({}, total_);
  for (size_t value = 0; value < byValue_.size(); ++value) {
    key_[0] = summaries_[0]->values()[value];
    add_(key_, byValue_[value]);
  }
}

}  // namespace cborseek
