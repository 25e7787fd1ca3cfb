#pragma once

#include <unordered_map>

#include "query/sinks/recent_groups.hpp"

namespace cborseek {

// The groups of an aggregate so far. Each thread fills its own, and merges it into the query's.
class Groups {
 public:
  // Stands in a key for a field that is absent. No value's normal form is `undefined`.
  static constexpr uint8_t kMissing = initialByte(Kind::Simple, simple::kUndefined);

  // `earlier` are those of the pass before, if there was one. Both must outlive the groups.
  explicit Groups(const Aggregation& aggregation, const Groups* earlier = nullptr);

  const Aggregation& aggregation() const { return *aggregation_; }
  size_t size() const { return keys_.size(); }

  // Adds the record that `fields` has last read. This and the next two throw `ERR_LIMIT` past
  // `maxGroups`.
  void add(FieldReader& fields);
  // Adds records without reading them, where `countsOnly`. `key` has the value of each of the
  // aggregation's keys, before any bucket, or nothing for a field that is absent.
  void addCount(std::span<const std::optional<Scalar>> key, uint64_t records);
  void merge(const Groups& other);

  // Ends a pass over the records, and returns whether all figures are known.
  bool settle();

  // Appends one CBOR item for each key and each metric.
  void appendCells(size_t group, Buffer& out) const;

 private:
  struct Hash {
    using is_transparent = void;
    size_t operator()(std::string_view key) const { return std::hash<std::string_view>()(key); }
  };

  void appendKeyPart(const Aggregation::GroupKey& part, std::optional<Scalar> value);
  size_t groupOf(std::string_view key);
  size_t groupOf(FieldReader& fields);

  const Aggregation* aggregation_;
  const Groups* earlier_;
  // A key is the normal forms of its parts, end to end.
  std::unordered_map<std::string, size_t, Hash, std::equal_to<>> numbers_;
  // By group. Views of the keys of `numbers_`.
  std::vector<std::string_view> keys_;
  std::vector<uint64_t> records_;
  // For the metrics that read a field, in their order.
  std::vector<std::unique_ptr<MetricColumn>> columns_;
  Buffer key_;
  RecentGroups recent_;
};

}  // namespace cborseek
