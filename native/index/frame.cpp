#include "index/frame.hpp"

#include "cbor/wire/skipper.hpp"

namespace cborseek {
namespace {

constexpr uint8_t kFewestElements = 6;
constexpr uint8_t kMostElements = 15;
constexpr uint8_t kPointerTableVersion = 1;

// 0 to 3, for 1, 2, 4 or 8 bytes.
unsigned widthCode(uint64_t largest) {
  return static_cast<unsigned>(std::countr_zero(std::max(argumentWidth(largest), 1U)));
}

}  // namespace

bool hasFramePrefix(Reader& in, uint64_t offset) {
  if (!in.contains(offset, kFramePrefix.size() + 1) || in.byte(offset) != asBytes(kFramePrefix)[0])
    return false;
  const ByteView bytes = in.read(offset, kFramePrefix.size() + 1);
  return asText(bytes).starts_with(kFramePrefix) &&
         bytes.back() >= initialByte(Kind::Array, kFewestElements) &&
         bytes.back() <= initialByte(Kind::Array, kMostElements);
}

bool resemblesFrame(Reader& in, uint64_t offset, size_t wrong) {
  if (!in.contains(offset, kFramePrefix.size())) return false;
  const std::string_view bytes = asText(in.read(offset, kFramePrefix.size()));
  size_t different = 0;
  for (size_t i = 0; i < bytes.size(); ++i) different += bytes[i] != kFramePrefix[i] ? 1 : 0;
  return different <= wrong;
}

std::optional<uint64_t> readTrailer(Reader& in, uint64_t end) {
  if (end < kTrailerSize) return {};
  const ByteView trailer = in.read(end - kTrailerSize, kTrailerSize);
  if (trailer[0] != initialByte(Kind::Bytes, 8)) return {};
  return loadBig(&trailer[1], 8);
}

std::optional<Frame> frameAt(Reader& in, uint64_t start, uint64_t origin) {
  if (start >= in.end() - kTrailerSize || !hasFramePrefix(in, start)) return {};
  Frame frame{{start, in.end()}, origin, {}};
  const uint64_t payload = start + kFramePrefix.size();
  uint64_t offset = payload + 1;
  try {
    for (uint64_t left = readHead(in, payload).argument; left != 0; --left) {
      if (left != 1) frame.elements.push_back(offset);
      offset = skip(in, offset);
    }
  } catch (const Error& error) {
    if (error.code == code::kFileChanged || error.code == code::kBadCompression) throw;
    return {};
  }
  return offset == in.end() ? std::optional(frame) : std::nullopt;
}

std::optional<Frame> findFrame(Reader& in, uint64_t begin) {
  const std::optional<uint64_t> dataEnd = readTrailer(in, in.end());
  if (!dataEnd || *dataEnd >= in.end()) return {};
  std::optional<Frame> frame = *dataEnd >= begin ? frameAt(in, *dataEnd, 0) : std::nullopt;
  return frame || begin == 0 ? frame : frameAt(in, begin + *dataEnd, begin);
}

std::optional<Span> byteStringAt(Reader& in, uint64_t offset) {
  const Head head = readHead(in, offset);
  if (!head.isDefinite(Kind::Bytes)) return {};
  in.require(offset + head.size, head.argument);
  return Span{offset + head.size, offset + head.size + head.argument};
}

std::optional<std::vector<StringPointer>> readPointerTable(Reader& in, const Frame& frame) {
  if (frame.elements.size() <= Frame::Pointers) return {};
  const std::optional<Span> span = byteStringAt(in, frame.elements[Frame::Pointers]);
  if (!span || span->size() == 0) return {};

  const ByteView table = in.read(span->begin, span->size());
  const size_t indexWidth = size_t{1} << (table[0] >> 4 & 3);
  const size_t offsetWidth = size_t{1} << (table[0] >> 6);
  const size_t pairWidth = indexWidth + offsetWidth;
  if ((table[0] & 15) != kPointerTableVersion || (table.size() - 1) % pairWidth != 0) return {};

  std::vector<StringPointer> pointers;
  for (size_t at = 1; at < table.size(); at += pairWidth) {
    const uint64_t index = loadLittle(&table[at], indexWidth);
    if (!pointers.empty() && index <= pointers.back().index) return {};
    pointers.push_back({index, frame.origin + loadLittle(&table[at + indexWidth], offsetWidth)});
  }
  return pointers;
}

Buffer packPointerTable(std::span<const StringPointer> pointers) {
  // Both columns ascend.
  const StringPointer largest = pointers.empty() ? StringPointer{0, 0} : pointers.back();
  const unsigned indexCode = widthCode(largest.index);
  const unsigned offsetCode = widthCode(largest.offset);
  Buffer table;
  table.push(static_cast<uint8_t>(kPointerTableVersion | indexCode << 4 | offsetCode << 6));
  for (const StringPointer& pointer : pointers) {
    table.appendLittle(pointer.index, size_t{1} << indexCode);
    table.appendLittle(pointer.offset, size_t{1} << offsetCode);
  }
  return table;
}

ExtensionDirectory readExtensionDirectory(Reader& in, const Frame& frame) {
  if (frame.elements.size() <= Frame::Extensions) return {};
  uint64_t offset = frame.elements[Frame::Extensions];
  const auto take = [&](Kind kind) -> std::optional<uint64_t> {
    const Head head = readHead(in, offset);
    if (!head.isDefinite(kind)) return {};
    offset += head.size;
    return head.argument;
  };
  const auto takeText = [&]() -> std::optional<std::string> {
    const std::optional<uint64_t> length = take(Kind::Text);
    if (!length) return {};
    offset += *length;
    return std::string(asText(in.read(offset - *length, *length)));
  };

  if (take(Kind::Array) != 2U || takeText() != kExtensionsName) return {};
  ExtensionDirectory directory;
  for (uint64_t left = take(Kind::Map).value_or(0); left != 0; --left) {
    const uint64_t next = skip(in, offset, 2);
    const std::optional<std::string> name = takeText();
    if (name && take(Kind::Array) == 2U) {
      const std::optional<uint64_t> version = take(Kind::Unsigned);
      const std::optional<Span> bytes = byteStringAt(in, offset);
      if (version && bytes) directory.try_emplace(*name, ExtensionEntry{*version, *bytes});
    }
    offset = next;
  }
  return directory;
}

}  // namespace cborseek
