#include "index/stripe/rows.hpp"

#include <numeric>

#include "base/xxh3.hpp"
#include "index/stripe/hash.hpp"

namespace cborseek {

std::optional<Window> StoredRows::row(uint64_t offset, uint64_t filters) const {
  const uint64_t size = rowBytes(filters);
  if (offset > bytes.size() || size > bytes.size() - offset) return {};
  const Span span{bytes.begin + offset, bytes.begin + offset + size};
  try {
    source->want(span);
    Window window = source->stableWindow(span, 0);
    window.bytes = window.bytes.subspan(span.begin - window.begin, size);
    const ByteView lines = window.bytes.first(size - sizeof(uint64_t));
    if (xxh64(lines, salt + offset) == load<uint64_t>(&window.bytes[lines.size()])) return window;
  } catch (const Error& error) {
    if (error.code != code::kFileChanged && error.code != code::kBadCompression) throw;
  } catch (const NotFetched&) {
    // The plan is made again once all its rows have come, which they then do together.
    return {};
  }
  return {};
}

uint64_t passingIn(ByteView row, const BloomProbe& probe) {
  uint64_t passing = 0;
  for (uint64_t filter = 0; filter < row.size() / sizeof(BloomLine); ++filter) {
    const auto line = load<BloomLine>(&row[filter * sizeof(BloomLine)]);
    passing |= static_cast<uint64_t>(probe.isIn(line)) << filter;
  }
  return passing;
}

uint64_t FilterGroup::passing(std::span<const BloomProbe> probes) const {
  if (lines == 0) return unknown;
  uint64_t passed = unknown;
  std::optional<Window> row;
  size_t line = lines;
  for (const BloomProbe& probe : probes) {
    if (line != probe.lineAmong(lines)) {
      line = probe.lineAmong(lines);
      row = rows.row(line * rowBytes(blocks.size()), blocks.size());
    }
    passed |= row ? passingIn(row->bytes, probe) : UINT64_MAX;
  }
  return passed;
}

FilterRows::FilterRows(std::span<const uint64_t> counts, uint64_t bitsPerValue)
    : blocks_(counts.size()) {
  constexpr uint64_t kLeastBitsPerValue = 8;
  const uint64_t total = std::reduce(counts.begin(), counts.end());
  const uint64_t bits =
      std::max(total * bitsPerValue / blocks_, std::ranges::max(counts) * kLeastBitsPerValue);
  lines_ = std::max<size_t>(divideUp(bits, 8 * sizeof(BloomLine)), 1);
}

void FilterRows::add(size_t block, uint64_t hash) {
  const BloomProbe probe(hash);
  probe.addTo(lineOf(block, probe.lineAmong(lines_)));
}

void FilterRows::fill(size_t block) {
  for (size_t line = 0; line < lines_; ++line) lineOf(block, line).words.fill(UINT64_MAX);
}

uint64_t FilterRows::pack(Buffer& out) {
  const uint64_t salt =
      xxh3({reinterpret_cast<const uint8_t*>(&lineOf(0, 0)), lines_ * blocks_ * sizeof(BloomLine)});
  const size_t start = out.size();
  for (size_t line = 0; line < lines_; ++line) {
    const size_t row = out.size();
    for (size_t block = 0; block < blocks_; ++block)
      store(out.extend(sizeof(BloomLine)), lineOf(block, line).words);
    out.appendLittle(xxh64(out.view().subspan(row), salt + row - start), sizeof(uint64_t));
  }
  return salt;
}

}  // namespace cborseek
