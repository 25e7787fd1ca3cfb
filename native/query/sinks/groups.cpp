#include "query/sinks/groups.hpp"

namespace cborseek {

Groups::Groups(const Aggregation& aggregation, const Groups* earlier)
    : aggregation_(&aggregation), earlier_(earlier), recent_(aggregation) {
  for (const Metric& metric : aggregation.metrics) {
    if (metric.measure != Metric::Measure::Records)
      columns_.push_back(MetricColumn::create(metric));
  }
  // With no keys there is one group, even of no records.
  if (aggregation.keys.empty()) groupOf(std::string_view());
}

size_t Groups::groupOf(std::string_view key) {
  if (const auto known = numbers_.find(key); known != numbers_.end()) return known->second;
  if (size() == aggregation_->maxGroups) {
    throw Error(code::kLimit, "there are more than " + std::to_string(size()) +
                                  " groups; narrow the query, or raise `maxGroups`");
  }
  keys_.emplace_back(numbers_.emplace(key, size()).first->first);
  records_.push_back(0);
  for (const auto& column : columns_) column->addGroup();
  if (earlier_ != nullptr) {
    const auto known = earlier_->numbers_.find(key);
    for (size_t k = 0; k < columns_.size() && known != earlier_->numbers_.end(); ++k)
      columns_[k]->inherit(*earlier_->columns_[k], known->second);
  }
  return size() - 1;
}

void Groups::appendKeyPart(const Aggregation::GroupKey& part, std::optional<Scalar> value) {
  if (value && part.bucket) value = part.bucket->floor(*value);
  if (value || aggregation_->missingAsNull) appendScalar(key_, value.value_or(Scalar()));
  else key_.push(kMissing);
}

size_t Groups::groupOf(FieldReader& fields) {
  key_.clear();
  for (const Aggregation::GroupKey& part : aggregation_->keys) {
    const Found found = fields.find(part.field);
    if (found.places.empty() || (found.spread && part.bucket)) {
      appendKeyPart(part, {});
    } else if (part.bucket) {
      appendKeyPart(part, readScalar(fields.resolver(), fields.open(found.places[0])));
    } else {
      if (found.spread) appendHead(key_, Kind::Array, found.places.size());
      for (const Place place : found.places) fields.appendNormal(place, key_);
    }
  }
  return groupOf(asText(key_.view()));
}

void Groups::add(FieldReader& fields) {
  const size_t group =
      aggregation_->keys.empty() ? 0 : recent_.find(fields, [&] { return groupOf(fields); });
  ++records_[group];
  for (const auto& column : columns_) column->add(group, fields);
}

void Groups::addCount(std::span<const std::optional<Scalar>> key, uint64_t records) {
  if (records == 0) return;
  key_.clear();
  for (size_t part = 0; part < key.size(); ++part)
    appendKeyPart(aggregation_->keys[part], key[part]);
  const size_t group = groupOf(asText(key_.view()));
  records_[group] += records;
}

void Groups::merge(const Groups& other) {
  for (size_t theirs = 0; theirs < other.size(); ++theirs) {
    const size_t group = groupOf(other.keys_[theirs]);
    records_[group] += other.records_[theirs];
    for (size_t column = 0; column < columns_.size(); ++column)
      columns_[column]->merge(group, *other.columns_[column], theirs);
  }
}

bool Groups::settle() {
  bool settled = true;
  for (const auto& column : columns_) settled &= column->settle();
  return settled;
}

void Groups::appendCells(size_t group, Buffer& out) const {
  out.append(keys_[group]);
  auto column = columns_.begin();
  for (const Metric& metric : aggregation_->metrics) {
    if (metric.measure == Metric::Measure::Records)
      appendHead(out, Kind::Unsigned, records_[group]);
    else (*column++)->append(group, out);
  }
}

}  // namespace cborseek
