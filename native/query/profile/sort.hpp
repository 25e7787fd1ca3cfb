// Tells values apart by what a query or a column could make of them.
#pragma once

#include "cbor/value/value_rules.hpp"
#include "cbor/value/value_type.hpp"

namespace cborseek {

// `Sort` in lib/query/profile.ts describes each. Stripes store their numbers.
enum class Sort : uint8_t {
  Missing,
  Repeated,
  Null,
  Number,
  NarrowFloat,
  OtherUnit,
  EarlyNumber,
  Unreadable,
  Text,
  QuotedNumber,
  QuotedTime,
  TimeText,
  Zoneless,
  Bytes,
  Uuid,
  Boolean,
  Time,
  TimeMap,
  Map,
  EmptyMap,
  Array,
  Tag,
};
inline constexpr size_t kSorts = static_cast<size_t>(Sort::Tag) + 1;

std::string_view nameOf(Sort sort);

// What a column would need to hold some numbers and times exactly. `Traits` in
// lib/query/profile.ts describes each.
struct Traits {
  void add(const Scalar& value);
  void merge(const Traits& other);
  void append(Buffer& out) const;
  // A bit for each flag below, from the first on.
  uint64_t flags() const;
  void setFlags(uint64_t bits);
  bool operator==(const Traits&) const = default;

  bool hasInteger = false;
  bool hasNegative = false;
  bool isPastSigned = false;
  bool isPastFloat = false;
  bool hasFloat = false;
  bool hasDecimal = false;
  bool hasNanos = false;
  bool hasFarTime = false;
  int64_t digits = 0;
  int64_t places = 0;
};

// Classifies a value by its type alone, and adds the value to `traits`.
Sort sortOf(Resolver& resolver, const Value& value, Traits& traits);

// Classifies a value as a query with these time rules would. `floatSize` is the size of its head,
// if it is stored as a float. Text is parsed for times and numbers only if `readsText`.
Sort sortInQuery(const Scalar& value, unsigned floatSize, const TimeRules& times, bool readsText);
Sort sortInQuery(Resolver& resolver, const Value& value, const TimeRules& times, bool readsText);

}  // namespace cborseek
