#include "query/bisection.hpp"

namespace cborseek {

Bisection::Bisection(std::string_view path, ByteView targets, bool descending)
    : descending_(descending) {
  fields_.add(path);
  BytesResolver resolver(targets);
  const Value array = resolver->resolve({});
  for (Children elements(*resolver, array); elements.next(); elements.skipValue())
    targets_.emplace_back(readScalar(*resolver, resolver->resolve(elements.value())));
}

Bisection::Side Bisection::probe(Resolver& resolver, std::span<const uint64_t> structuralTags,
                                 Place record, uint64_t position) {
  FieldReader fields(fields_, structuralTags);
  fields.look(resolver, record);
  const Found found = fields.find(0);
  if (found.places.empty() || found.spread) return Side::NoValue;
  Scalar value = readScalar(resolver, fields.open(found.places[0]));
  if (targets_[0].view().type == Scalar::Type::Instant) {
    if (const std::optional<Instant> time = value.asInstant()) value = Scalar::time(*time);
  }

  const auto contradicts = [&](const Probe& earlier) {
    const std::partial_ordering byValue = rank(value, earlier.value.view());
    return position < earlier.position ? std::is_gt(byValue) : std::is_lt(byValue);
  };
  for (const OwnedScalar& target : targets_) {
    const std::partial_ordering side = rank(value, target.view());
    if (side == std::partial_ordering::unordered) continue;
    if (contradicts(before_) || contradicts(past_)) return Side::OutOfOrder;
    (std::is_lt(side) ? before_ : past_) = {OwnedScalar(value), position};
    return std::is_lt(side) ? Side::Before : Side::AtOrPast;
  }
  return Side::NoValue;
}

}  // namespace cborseek
