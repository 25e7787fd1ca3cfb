#include "storage/zstd/frames.hpp"

#include <zstd.h>
#include <zstd_errors.h>

#include "base/error.hpp"
#include "storage/zstd/decoder.hpp"

namespace cborseek::zstd {
namespace {

constexpr std::string_view kDataMagic = "\x28\xb5\x2f\xfd";
constexpr uint64_t kSkippableHeader = 8;

bool isSkippable(ByteView bytes) {
  return bytes.size() >= 4 &&
         (load<uint32_t>(bytes.data()) & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
}

ByteView bytesOf(const Source& file) { return file.window({0, file.size()}).bytes; }

class Walker {
 public:
  explicit Walker(const Source& file) : file_(file), bytes_(bytesOf(file)) {}

  Frames walk() && {
    for (uint64_t at = 0; at < bytes_.size();) at = step(at);
    return std::move(frames_);
  }

 private:
  // A false start may be followed for the length of the file, so only so many are tried.
  static constexpr unsigned kMostAttempts = 1024;

  size_t frameSizeAt(uint64_t at) const {
    return ZSTD_findFrameCompressedSize(&bytes_[at], bytes_.size() - at);
  }

  uint64_t step(uint64_t at) {
    const size_t size = frameSizeAt(at);
    if (ZSTD_isError(size) == 0) return add({at, at + size});

    const uint64_t next = nextFrame(at + 1);
    if (next < bytes_.size()) return add({at, next});
    const ByteView rest = bytes_.subspan(at);
    const bool isData = kDataMagic.starts_with(asText(rest).substr(0, kDataMagic.size()));
    // No content is lost with a cut table, or with the zeros that a crash leaves after a file.
    const bool inTable = isSkippable(rest) || (!isData && rest.size() < kDataMagic.size());
    if (inTable || std::ranges::all_of(rest, [](uint8_t byte) { return byte == 0; })) return next;
    frames_.cut = isData && ZSTD_getErrorCode(size) == ZSTD_error_srcSize_wrong;
    return add({at, next});
  }

  uint64_t nextFrame(uint64_t from) {
    const std::string_view text = asText(bytes_);
    for (size_t at = text.find(kDataMagic, from); at != std::string_view::npos;
         at = text.find(kDataMagic, at + 1)) {
      if (++attempts_ > kMostAttempts) break;
      if (ZSTD_isError(frameSizeAt(at)) == 0) return at;
    }
    return text.size();
  }

  uint64_t add(Span stored) {
    frames_.table.add(stored.size(), contentSizeOf(stored));
    return stored.end;
  }

  uint64_t contentSizeOf(Span stored) {
    const ByteView frame = bytes_.subspan(stored.begin, stored.size());
    if (isSkippable(frame) && frameSizeAt(stored.begin) == stored.size()) return 0;
    // The values for "unknown" and for an error are beyond any bound.
    const uint64_t stated = ZSTD_getFrameContentSize(frame.data(), frame.size());
    if (!frames_.cut && stated != 0 && stated <= mostContentOf(stored.size())) return stated;

    FrameStream stream(file_, stored);
    const std::span piece(scratch_.room(StableSource::kScan), StableSource::kScan);
    while (stream.read(piece) == piece.size()) continue;
    const std::optional<Fault>& fault = stream.fault();
    if (fault && fault->isLimit && frameSizeAt(stored.begin) == stored.size())
      throw Error(code::kLimit, std::string("a zstd frame cannot be read: ") + fault->reason);
    if (fault) frames_.cut = false;
    // One byte more stands for whatever is lost.
    return stream.produced() + (stream.ended() || frames_.cut ? 0 : 1);
  }

  const Source& file_;
  ByteView bytes_;
  Frames frames_;
  Buffer scratch_;
  unsigned attempts_ = 0;
};

}  // namespace

bool isCompressed(const Source& file) {
  const StableSource stable(file, kSkippableHeader);
  Reader in(stable);
  uint64_t at = 0;
  // A byte string can start as a skippable frame does, so what follows those decides.
  while (in.contains(at, kSkippableHeader) && isSkippable(in.read(at, 4)))
    at += kSkippableHeader + load<uint32_t>(in.read(at + 4, 4).data());
  if (at != 0 && at == in.end()) return SeekTable::ends(bytesOf(file));
  return in.contains(at, 4) && asText(in.read(at, 4)) == kDataMagic;
}

void refuseCompressed(const Source& file, std::string_view changed) {
  if (!isCompressed(file)) return;
  throw Error(code::kUnsupported, "a compressed file cannot be " + std::string(changed) +
                                      "; `cborseek decompress` gives a plain one that can");
}

Frames findFrames(const Source& file) {
  std::optional<SeekTable> table = SeekTable::read(file);
  return table ? Frames{std::move(*table), true} : walkFrames(file);
}

bool hasFailedTable(const Source& file, const Frames& found) {
  // The walk counts the table as a frame.
  return !found.stored && SeekTable::claimedFrames(bytesOf(file)) == found.table.frames() - 1;
}

Frames walkFrames(const Source& file) { return Walker(file).walk(); }

}  // namespace cborseek::zstd
