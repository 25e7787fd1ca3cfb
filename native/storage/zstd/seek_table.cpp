#include "storage/zstd/seek_table.hpp"

#include "storage/reader.hpp"

namespace cborseek::zstd {
namespace {

constexpr uint32_t kTableMagic = 0x184d2a5e;
constexpr uint32_t kFooterMagic = 0x8f92eab1;
constexpr uint64_t kHeaderSize = 8;
constexpr uint64_t kFooterSize = 9;
constexpr uint64_t kEntrySize = 8;
constexpr uint8_t kHasChecksums = 0x80;
constexpr uint8_t kReserved = 0x7c;

void require(bool holds, const char* otherwise) {
  if (holds) return;
  throw Error(code::kBadCompression, std::string("the zstd seek table is damaged: ") + otherwise +
                                         "; `cborseek recover` and `zstd -d` do without it");
}

}  // namespace

bool SeekTable::ends(ByteView file) {
  return file.size() >= kHeaderSize + kFooterSize &&
         load<uint32_t>(file.last(4).data()) == kFooterMagic;
}

std::optional<uint64_t> SeekTable::claimedFrames(ByteView file) {
  if (!ends(file)) return {};
  return load<uint32_t>(file.last(kFooterSize).data());
}

std::optional<SeekTable> SeekTable::read(const Source& file) {
  Reader in(file);
  const auto last = [&](uint64_t size) { return in.read(file.size() - size, size); };
  if (!ends(last(std::min(file.size(), kHeaderSize + kFooterSize)))) return {};
  const ByteView footer = last(kFooterSize);
  const uint64_t count = load<uint32_t>(footer.data());
  const uint8_t descriptor = footer[4];
  require((descriptor & kReserved) == 0, "it sets reserved bits");
  const bool hasChecksums = (descriptor & kHasChecksums) != 0;
  const uint64_t width = kEntrySize + (hasChecksums ? 4 : 0);
  const uint64_t length = kHeaderSize + count * width + kFooterSize;
  require(length <= file.size(), "it lists more frames than the file has room for");
  const ByteView bytes = last(length);
  require(load<uint32_t>(bytes.data()) == kTableMagic &&
              load<uint32_t>(&bytes[4]) == length - kHeaderSize,
          "its header disagrees with its count of frames");

  SeekTable table;
  table.storedAt_.reserve(count + 1);
  table.contentAt_.reserve(count + 1);
  const uint64_t tableAt = file.size() - length;
  for (uint64_t frame = 0; frame < count; ++frame) {
    const uint8_t* entry = &bytes[kHeaderSize + frame * width];
    const auto storedSize = load<uint32_t>(entry);
    const auto contentSize = load<uint32_t>(entry + 4);
    require(storedSize <= tableAt - table.storedSize(), "its frames are longer than the file");
    require(contentSize <= mostContentOf(storedSize), "a frame claims more than it can hold");
    table.add(storedSize, contentSize);
    if (hasChecksums) table.checksums_.push_back(load<uint32_t>(entry + kEntrySize));
  }
  if (table.storedSize() != tableAt) return {};
  return table;
}

Buffer SeekTable::write() const {
  Buffer out;
  out.appendLittle(kTableMagic, 4);
  out.appendLittle(frames() * kEntrySize + kFooterSize, 4);
  for (size_t frame = 0; frame < frames(); ++frame) {
    out.appendLittle(stored(frame).size(), 4);
    out.appendLittle(content(frame).size(), 4);
  }
  out.appendLittle(frames(), 4);
  out.push(0);
  out.appendLittle(kFooterMagic, 4);
  return out;
}

void SeekTable::add(uint64_t storedSize, uint64_t contentSize) {
  storedAt_.push_back(storedAt_.back() + storedSize);
  contentAt_.push_back(contentAt_.back() + contentSize);
  largestFrame_ = std::max(largestFrame_, contentSize);
}

// The last frame that starts at or before the offset, which steps over those with no content.
size_t SeekTable::frameAt(uint64_t offset) const {
  size_t frame = 0;
  // Without a branch on the comparison, which random look-ups would mispredict half the time.
  for (size_t left = frames(); left > 1; left -= left / 2)
    frame += contentAt_[frame + left / 2] <= offset ? left / 2 : 0;
  return frame;
}

}  // namespace cborseek::zstd
