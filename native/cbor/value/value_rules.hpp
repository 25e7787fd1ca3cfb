#pragma once

#include "cbor/value/time_rules.hpp"

namespace cborseek {

// What the paths `$time`, `$level` and `$message` stand for in each record.
enum class Role : uint8_t { Time, Level, Message };
inline constexpr size_t kRoles = 3;

// The number that text spells in plain decimal notation, such as `-12` or `0.304`. Text with a
// leading zero, an exponent or more than 64 bits of integer is more likely an id, and is no number.
std::optional<Scalar> numberSpelledBy(std::string_view text);

// The options of a query that say how stored values are read.
struct ValueRules {
  static const ValueRules& standard();

  // The value where a number is wanted.
  CBORSEEK_INLINE Scalar numeric(const Scalar& value) const {
    if (value.type != Scalar::Type::Text || !numericText) [[likely]]
      return value;
    return numberSpelledBy(asText(value.bytes)).value_or(value);
  }

  // The value as it sorts. Text sorts as the time or the number that it spells, and the name of a
  // level by its rank. `role` is that of the value's field.
  CBORSEEK_INLINE Scalar sortable(const Scalar& value, std::optional<Role> role) const {
    return value.type == Scalar::Type::Text ? sortableText(value, role) : value;
  }

  const std::string& fieldOf(Role role) const { return fields.at(static_cast<size_t>(role)); }

  TimeRules times;
  bool numericText = false;
  // By role: a path that is tried before the usual names. It may be empty.
  std::array<std::string, kRoles> fields{};

 private:
  Scalar sortableText(const Scalar& text, std::optional<Role> role) const;
};

}  // namespace cborseek
