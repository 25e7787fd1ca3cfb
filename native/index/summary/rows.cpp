#include "index/summary/rows.hpp"

#include "index/summary/hash.hpp"

namespace cborseek {

void endRow(Buffer& rows, uint64_t offset, uint64_t salt) {
  rows.appendLittle(xxh64(rows.view().subspan(offset), salt + offset), sizeof(uint64_t));
}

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

}  // namespace cborseek
