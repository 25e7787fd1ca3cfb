#include "index/stripe/bloom.hpp"

#include "index/stripe/hash.hpp"

namespace cborseek {
namespace {

constexpr uint64_t kTextSeed = 1;

}  // namespace

uint64_t hashOf(const Scalar& value, Buffer& scratch) {
  if (value.type == Scalar::Type::Text) return xxh64(value.bytes, kTextSeed);
  scratch.clear();
  appendScalar(scratch, value);
  return xxh64(scratch.view());
}

}  // namespace cborseek
