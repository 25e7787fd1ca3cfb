#pragma once

#include "query/sinks/row_sink.hpp"

namespace cborseek::arrow {

// What the values at one place in some rows have been.
struct Observed {
  // Mirrors `Native.Seen`.
  enum Seen : uint16_t {
    Boolean = 1 << 0,
    Integer = 1 << 1,
    // Integers: under zero, from 2^63 on, and of which a float would change the value.
    Negative = 1 << 2,
    PastSigned = 1 << 3,
    PastFloat = 1 << 4,
    Float = 1 << 5,
    // A decimal fraction, or an integer beyond 64 bits.
    Decimal = 1 << 6,
    Text = 1 << 7,
    Bytes = 1 << 8,
    Time = 1 << 9,
    // Times: with a part of a microsecond, and too far from 1970 to count in nanoseconds.
    Nanos = 1 << 10,
    FarTime = 1 << 11,
    Array = 1 << 12,
    Map = 1 << 13,
    // What only JSON can hold.
    Other = 1 << 14,
  };

  void add(FieldReader& fields, Place place, unsigned depth);
  Observed* member(std::string_view key, size_t most);
  // As `[seen, digits, places, elements, [[name, member]...]]`.
  void append(Buffer& out) const;

  std::string name;
  unsigned seen = 0;
  // The most that a number has had before and after its point.
  int64_t digits = 0;
  int64_t places = 0;
  // One, if there has been an element.
  std::vector<Observed> elements{};
  std::vector<Observed> members{};
  std::map<std::string, size_t, std::less<>> numbers{};
};

// Observes the rows of a query, up to a limit. Its one row is their number, and what they have
// been. For one thread.
class TypeSink final : public Sink {
 public:
  // `selection` must outlive it.
  TypeSink(const Selection& selection, uint64_t limit) : selection_(selection), limit_(limit) {}

  const FieldSet& fields() const override { return selection_.fields; }
  std::unique_ptr<Intake> intake() override;
  bool satisfied() const override { return count_ >= limit_; }
  Rows finish() override;

 private:
  class TypeIntake;

  void add(FieldReader& fields, Place record);

  const Selection& selection_;
  uint64_t limit_;
  uint64_t count_ = 0;
  Observed row_;
};

}  // namespace cborseek::arrow
