#pragma once

#include "cbor/value/fields.hpp"

namespace cborseek {

// Judges the probes of a binary search by one field, and notices when they contradict its order.
// The caller chooses the probes, since the records may lie in many files.
class Bisection {
 public:
  // Mirrors `Native.Side`.
  enum class Side : uint8_t { NoValue, Before, AtOrPast, OutOfOrder };

  // `targets` is a CBOR array: one value, or an instant and the number that stands for it.
  Bisection(std::string_view path, ByteView targets, bool descending);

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

  FieldSet fields_;
  std::vector<OwnedScalar> targets_;
  bool descending_;
  Probe before_;
  Probe past_;
};

}  // namespace cborseek
