#include "query/bisection.hpp"

namespace cborseek {

Bisection::Bisection(std::string_view path, ByteView target, ValueRules rules, bool descending,
                     uint64_t slack)
    : rules_(std::move(rules)), descending_(descending), slack_(slack) {
  fields_.add(path);
  BytesResolver resolver(target);
  const Scalar value = readScalar(*resolver, resolver->resolve({}));
  target_ = OwnedScalar(fields_.isDerived(0) ? fields_.sortable(0, value) : value);
}

Bisection::Side Bisection::probe(Resolver& resolver, std::span<const uint64_t> structuralTags,
                                 Place record, uint64_t position) {
  FieldReader fields(fields_, structuralTags);
  fields.look(resolver, record);
  const Found found = fields.find(0);
  if (found.places.empty() || found.spread) return Side::NoValue;
  Scalar value = found.meaning != nullptr ? fields_.sortable(0, *found.meaning)
                                          : readScalar(resolver, fields.open(found.places[0]));
  if (target_.type() == Scalar::Type::Number) value = rules_.numeric(value);
  if (target_.type() == Scalar::Type::Instant) {
    if (const std::optional<Instant> time = rules_.times.instantOf(value))
      value = Scalar::time(*time);
  }
  const std::partial_ordering side = rank(value, target_.view());
  if (side == std::partial_ordering::unordered) return Side::NoValue;

  const auto contradicts = [&](const Probe& earlier) {
    if (std::max(position, earlier.position) - std::min(position, earlier.position) <= slack_)
      return false;
    const std::partial_ordering byValue = rank(value, earlier.value.view());
    return position < earlier.position ? std::is_gt(byValue) : std::is_lt(byValue);
  };
  if (contradicts(before_) || contradicts(past_)) return Side::OutOfOrder;
  (std::is_lt(side) ? before_ : past_) = {OwnedScalar(value), position};
  return std::is_lt(side) ? Side::Before : Side::AtOrPast;
}

}  // namespace cborseek
