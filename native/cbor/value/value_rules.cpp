#include "cbor/value/value_rules.hpp"

#include <charconv>

#include "cbor/value/levels.hpp"

namespace cborseek {

std::optional<Scalar> numberSpelledBy(std::string_view text) {
  constexpr size_t kLongest = 40;
  const bool negative = text.starts_with('-');
  const char* const first = text.data() + (negative ? 1 : 0);
  const char* const end = text.data() + text.size();
  uint64_t whole = 0;
  const auto [point, failure] = std::from_chars(first, end, whole);
  if (failure != std::errc() || (*first == '0' && point - first > 1)) return {};
  if (point == end)
    return negative && whole != 0 ? Scalar::integer(whole - 1, true) : Scalar::integer(whole);
  if (*point != '.' || end - point == 1 || text.size() > kLongest) return {};

  double scale = 1;
  auto digits = static_cast<double>(whole);
  for (const char digit : std::string_view(point + 1, end)) {
    if (digit < '0' || digit > '9') return {};
    digits = 10 * digits + (digit - '0');
    scale *= 10;
  }
  // One division of two exact floats gives the nearest float.
  if (digits < 0x1p53 && scale < 1e22)
    return Scalar::floating((negative ? -digits : digits) / scale);
  return Scalar::floating(Decimal::parse(text).value_or(Decimal()).toDouble());
}

const ValueRules& ValueRules::standard() {
  static const ValueRules rules;
  return rules;
}

Scalar ValueRules::sortableText(const Scalar& text, std::optional<Role> role) const {
  if (const std::optional<Level> level =
          role == Role::Level ? levelNamed(asText(text.bytes)) : std::nullopt)
    return Scalar::integer(static_cast<uint64_t>(*level));
  // An access log writes a dash for a number that it does not have.
  if (numericText && asText(text.bytes) == "-") return {};
  const std::optional<Instant> instant = times.spelledInstantOf(text);
  return instant ? Scalar::time(*instant) : numeric(text);
}

}  // namespace cborseek
