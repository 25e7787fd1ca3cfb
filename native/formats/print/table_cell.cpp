#include "formats/print/table_cell.hpp"

#include <cmath>

#include "cbor/value/printed.hpp"
#include "formats/print/text.hpp"

namespace cborseek::print {
namespace {

// The field whose values a column has.
std::string_view fieldOfColumn(std::string_view column) {
  for (const std::string_view prefix : {"record.", "min:", "max:", "first:", "last:"}) {
    if (column.starts_with(prefix)) return column.substr(prefix.size());
  }
  return column;
}

// Three decimals, or three digits of a number under 1.
double rounded(double number) {
  const double size = std::abs(number);
  if (!(size > 1e-18 && size < 1e12)) return number;
  const double scale = size >= 0.1 ? 1e3 : std::pow(10, 2 - std::floor(std::log10(size)));
  return std::round(number * scale) / scale;
}

bool passesForAnotherValue(std::string_view text) {
  if (text.empty() || text == "true" || text == "false" || text == "null") return true;
  return text[0] <= '9' && numberSpelledBy(text);
}

}  // namespace

TableCells::TableCells(std::string_view column, const ValueRules& rules) : times_(rules.times) {
  const std::string_view field = fieldOfColumn(column);
  role_ = roleOfName(field, rules);
  if (const RoleName* name = role_ ? roleNameOf(*role_, field) : nullptr) hint_ = name->hint;
  if (role_ && field == rules.fieldOf(*role_)) hint_.trust = Trust::Named;
}

bool TableCells::append(Buffer& out, const Scalar& value) const {
  if (appendInRole(out, value)) return true;
  if (value.type == Scalar::Type::Text)
    return passesForAnotherValue(asText(value.bytes)) && appendPlainQuoted(out, value.bytes);
  if (value.type != Scalar::Type::Number || value.form != Scalar::Form::Float ||
      !std::isfinite(value.real))
    return false;
  appendFloat(out, rounded(value.real));
  if (asText(out.view()).ends_with(".0")) out.truncate(out.size() - 2);
  return true;
}

bool TableCells::appendInRole(Buffer& out, const Scalar& value) const {
  const bool isNumber = value.type == Scalar::Type::Number;
  if (role_ == Role::Level && isNumber) {
    // A number between two of pino's has no name of its own.
    const bool isNamed = hint_.scale != Scale::Pino || std::fmod(value.toDouble(), 10) == 0;
    const std::optional<Level> level = isNamed ? levelOf(value, hint_.scale) : std::nullopt;
    if (level) out.append(nameOf(*level));
    return level.has_value();
  }
  if (role_ != Role::Time && value.type != Scalar::Type::Instant) return false;
  const bool isSpelled = value.type == Scalar::Type::Text && TimeText::read(asText(value.bytes));
  if (isSpelled &&
      (!times_.hasZone() || value.bytes.size() <= std::string_view("2024-03-01").size()))
    return false;
  const std::optional<Scalar> time = sureMeaningOf(Role::Time, value, hint_, times_);
  return time && appendInstantText(out, time->instant, times_.offsetAt(time->instant));
}

}  // namespace cborseek::print
