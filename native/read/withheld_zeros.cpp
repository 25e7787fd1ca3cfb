#include "read/withheld_zeros.hpp"

#include <array>

#include "index/holes.hpp"

namespace cborseek {

void WithheldZeros::append(ByteView bytes) {
  if (after_.empty()) {
    const MemorySource source(bytes);
    Reader in(source);
    const uint64_t count = endOfZeros(in, 0);
    zeros_.end += count;
    bytes = bytes.subspan(count);
  }
  after_.append(bytes);
}

ByteView WithheldZeros::release() {
  const ByteView bytes = pieceAt(released_).bytes;
  released_ += bytes.size();
  return bytes;
}

Window WithheldZeros::window(Span span) const {
  return joinWindows(span, [this](uint64_t offset) { return pieceAt(offset); });
}

Window WithheldZeros::pieceAt(uint64_t offset) const {
  static constexpr std::array<uint8_t, 4096> kZeros{};
  if (offset >= zeros_.end) return {after_.view().subspan(offset - zeros_.end), offset, nullptr};
  const uint64_t length = std::min<uint64_t>(kZeros.size(), zeros_.end - offset);
  return {ByteView(kZeros).first(length), offset, nullptr};
}

}  // namespace cborseek
