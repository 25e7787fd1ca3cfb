#include "query/sinks/distinct.hpp"

namespace cborseek {

void DistinctColumn::add(size_t group, FieldReader& fields) {
  fields.forEachPlace(fields.find(metric_.field), [&](Place place) {
    normal_.clear();
    fields.appendNormal(place, normal_);
    if (normal_.view()[0] != initialByte(Kind::Simple, simple::kNull))
      keep(group, std::string(asText(normal_.view())));
  });
}

void DistinctColumn::merge(size_t group, const MetricColumn& other, size_t otherGroup) {
  for (const std::string& value : static_cast<const DistinctColumn&>(other).values_[otherGroup])
    keep(group, value);
}

void DistinctColumn::keep(size_t group, const std::string& normalForm) {
  constexpr uint64_t kMostBytes = uint64_t{1} << 30;
  // What the set takes for an entry, beside its bytes.
  constexpr uint64_t kOverhead = 64;
  if (!values_[group].insert(normalForm).second) return;
  bytes_ += normalForm.size() + kOverhead;
  if (bytes_ > kMostBytes)
    throw Error(code::kLimit,
                "the distinct values of `" + metric_.name + "` take over 1 GiB; narrow the query");
}

}  // namespace cborseek
