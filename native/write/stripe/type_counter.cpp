#include "write/stripe/type_counter.hpp"

namespace cborseek {

void TypeCounter::Tallies::learn(Profile& profile, ProfileNode& node, Kind kind) {
  static constexpr std::array<std::pair<Sort, ValueType>, PlainValue::kKinds> kTypes{{
      {Sort::Number, ValueType::Integer},
      {Sort::Number, ValueType::Integer},
      {Sort::Number, ValueType::Integer},
      {Sort::Number, ValueType::Float},
      {Sort::Text, ValueType::Text},
      {Sort::Boolean, ValueType::Boolean},
      {Sort::Null, ValueType::Null},
      {Sort::Null, ValueType::Undefined},
      {Sort::Time, ValueType::Tag},
      {Sort::Array, ValueType::Array},
  }};
  // Any large integer could be the first that a float does not hold.
  if (kind == Kind::Other || (kind == Kind::Large && !node.traits.isPastFloat)) return;
  const auto [sort, type] = kTypes.at(static_cast<size_t>(kind));
  const ProfileNode::Tally& tally = profile.tally(
      node, sort, type, kind == Kind::Time ? std::optional(tag::kDateEpoch) : std::nullopt);
  numbers_.at(static_cast<size_t>(kind)) = static_cast<uint8_t>(&tally - node.tallies.data() + 1);
}

void TypeCounter::learn(Profile& profile, ProfileNode& node, const PlainValue& value,
                        ByteView window) {
  own_.learn(profile, node, value.kind);
  if (value.kind != Kind::Array || !node.elements) return;
  value.forEachElement(window, [&](const PlainValue& element) {
    elements_.learn(profile, *node.elements, element.kind);
    return true;
  });
}

bool TypeCounter::countElements(ProfileNode& node, const PlainValue& array, ByteView window) const {
  constexpr size_t kLongestShortArray = 23;
  const size_t length = array.cell.size - 1;
  if (length == 0) return true;
  if (!node.elements) return false;
  std::array<ProfileNode::Tally*, kLongestShortArray>
      tallies;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  size_t known = 0;
  array.forEachElement(window, [&](const PlainValue& element) {
    tallies[known] = elements_.find(*node.elements, element);
    return tallies[known] != nullptr && ++known != length;
  });
  if (known != length) return false;
  for (ProfileNode::Tally* tally : std::span(tallies).first(length)) ++tally->count;
  ++node.elements->records;
  return true;
}

}  // namespace cborseek
