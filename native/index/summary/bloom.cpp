#include "index/summary/bloom.hpp"

#include "index/summary/hash.hpp"

namespace cborseek {
namespace {

constexpr uint64_t kTextSeed = 1;

size_t linesFor(size_t values) {
  constexpr size_t kBitsPerValue = 20;
  return divideUp(values * kBitsPerValue, 8 * sizeof(BloomLine));
}

// Returns how many of the hashes the filter did not pass already.
size_t fill(std::vector<BloomLine>& lines, std::span<const uint64_t> hashes) {
  size_t added = 0;
  for (const uint64_t hash : hashes) {
    const BloomProbe probe(hash);
    BloomLine& line = lines[probe.lineAmong(lines.size())];
    added += probe.isIn(line) ? 0 : 1;
    probe.addTo(line);
  }
  return added;
}

}  // namespace

uint64_t hashOf(const Scalar& value, Buffer& scratch) {
  if (value.type == Scalar::Type::Text) return xxh64(value.bytes, kTextSeed);
  scratch.clear();
  appendScalar(scratch, value);
  return xxh64(scratch.view());
}

std::vector<BloomLine> buildBloom(std::span<const uint64_t> hashes) {
  std::vector<BloomLine> lines(linesFor(hashes.size()));
  // The first filter also counts the distinct hashes, which is cheaper than sorting them.
  const size_t needed = linesFor(fill(lines, hashes));
  if (needed < lines.size()) {
    lines.assign(needed, {});
    fill(lines, hashes);
  }
  return lines;
}

}  // namespace cborseek
