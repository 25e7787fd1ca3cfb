#pragma once

#include "query/sink.hpp"

namespace cborseek {

// Counts the values of some fields by what a query could make of them, and keeps an example of
// each sort. For one thread.
class CensusSink final : public Sink {
 public:
  // Mirrors `Native.Sort`, which describes each.
  enum class Sort : uint8_t {
    Record,
    Missing,
    Repeated,
    Null,
    Number,
    NarrowFloat,
    OtherUnit,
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
    Array,
    Tag,
  };

  // Both must outlive it.
  CensusSink(const FieldSet& fields, const TimeRules& times) : fields_(fields), times_(times) {}

  const FieldSet& fields() const override { return fields_; }
  std::unique_ptr<Intake> intake() override;
  // A row `[path, sort, count, example]` for each sort that a field has. The example is the bytes
  // of the value or else of the record, or none if that is large.
  Rows finish() override;

 private:
  class CensusIntake;

  struct Tally {
    uint64_t count = 0;
    Buffer example;
  };

  void add(FieldReader& fields, Place record);
  void noteRepeats(Resolver& resolver, Place record);
  Sort sortOf(Resolver& resolver, const Value& value) const;
  Sort sortOfText(const Scalar& text) const;
  void note(size_t field, Sort sort, Resolver& resolver, Place example);

  const FieldSet& fields_;
  const TimeRules& times_;
  uint64_t records_ = 0;
  std::map<std::pair<size_t, Sort>, Tally> tallies_;
};

}  // namespace cborseek
