#pragma once

#include "cbor/value/fields.hpp"

namespace cborseek {

// Judges the probes of a binary search by one field, and notices when they contradict its order.
// The caller chooses the probes, since the records may lie in many files.
class Bisection {
 public:
  enum class Side : uint8_t { NoValue, Before, AtOrPast, OutOfOrder };

  // `target` is one CBOR item. Records up to `slack` positions apart may be in any order.
  Bisection(std::string_view path, ByteView target, ValueRules rules, bool descending,
            uint64_t slack);
  // Not copyable, because the fields point at this object's rules.
  Bisection(const Bisection&) = delete;
  Bisection& operator=(const Bisection&) = delete;
  ~Bisection() = default;

  // A record is checked against the latest probe on each side.
  Side probe(Resolver& resolver, std::span<const uint64_t> structuralTags, Place record,
             uint64_t position);

 private:
  struct Probe {
    // Null, and so unordered, until there has been a probe.
    OwnedScalar value;
    uint64_t position = 0;
  };

  std::partial_ordering rank(const Scalar& left, const Scalar& right) const {
    return descending_ ? compare(right, left) : compare(left, right);
  }

  ValueRules rules_;
  FieldSet fields_{rules_};
  OwnedScalar target_;
  bool descending_;
  uint64_t slack_;
  Probe before_;
  Probe past_;
};

}  // namespace cborseek
