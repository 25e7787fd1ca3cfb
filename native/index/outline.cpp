#include "index/outline.hpp"

#include "base/xxh3.hpp"
#include "index/anchor_pages.hpp"

namespace cborseek {
namespace {

struct CopyHeader {
  uint64_t offsetInFrame;
  uint64_t size;
};

struct OutlineFooter {
  uint64_t size;
  uint64_t hash;
};

constexpr uint64_t kLongExtension = uint64_t{16} << 10;
// What a remote reader fetches first, from the end of the file.
constexpr uint64_t kFirstRead = uint64_t{64} << 10;
// How much of each extension's content is copied. It is enough for the header of `sums`.
constexpr uint64_t kCopiedContent = 16;
// An upper bound on what a copy holds besides an extension's name.
constexpr uint64_t kRoomPerCopy = sizeof(CopyHeader) + kCopiedContent + 48;
constexpr uint64_t kLargestOutline = uint64_t{1} << 20;
// The last records, and so the last anchors, are the likeliest to be read next.
constexpr uint64_t kWantedEnd = uint64_t{32} << 10;
constexpr uint64_t kWantedStart = 4096;

}  // namespace

void reserveOutline(std::vector<Extension>& extensions) {
  size_t longOnes = 0;
  uint64_t total = 0;
  size_t room = sizeof(OutlineFooter);
  for (const Extension& extension : extensions) {
    // A directory of anchors stands for a long index.
    const bool isLong =
        extension.size() > kLongExtension || extension.name == kAnchorPagesExtension.name;
    longOnes += isLong ? 1 : 0;
    total += extension.size();
    room += kRoomPerCopy + extension.name.size();
  }
  if ((longOnes >= 2 || total > kFirstRead) && room <= kLargestOutline)
    extensions.push_back(kOutlineExtension.reserving(room));
}

void fillOutline(FrameDraft& draft, const Frame& frame, const ExtensionDirectory& extensions) {
  const auto outline = extensions.find(kOutlineExtension.name);
  if (outline == extensions.end()) return;
  std::vector<Span> contents;
  for (const auto& [name, entry] : extensions) contents.push_back(entry.bytes);
  std::ranges::sort(contents, {}, &Span::begin);
  contents.pop_back();

  Buffer copies;
  uint64_t from = frame.elements.at(Frame::Extensions);
  for (const Span content : contents) {
    const uint64_t size = content.begin + std::min(content.size(), kCopiedContent) - from;
    store(copies.extend(sizeof(CopyHeader)), CopyHeader{from - frame.span.begin, size});
    Reader(draft).appendTo(copies, {from, from + size});
    from = content.end;
  }
  const OutlineFooter footer{copies.size(), xxh3(copies.view())};
  store(copies.extend(sizeof footer), footer);
  const Span room = outline->second.bytes;
  if (copies.size() > room.size()) throw std::logic_error("the outline has too little room");
  draft.overwrite(room.end - copies.size(), copies.view());
}

OutlinedSource::OutlinedSource(const Source& file) : file_(file) {
  Reader in(file);
  const std::optional<uint64_t> frame = readTrailer(in, in.end());
  constexpr uint64_t kEnd = sizeof(OutlineFooter) + kTrailerSize;
  if (!frame || in.end() < kEnd || *frame > in.end() - kEnd) return;
  const uint64_t footerAt = in.end() - kEnd;
  const auto footer = load<OutlineFooter>(in.read(footerAt, sizeof(OutlineFooter)).data());
  const uint64_t frameSize = footerAt - *frame;
  if (footer.size > std::min(frameSize, kLargestOutline)) return;
  ByteView copies = in.read(footerAt - footer.size, footer.size);
  if (xxh3(copies) != footer.hash) return;

  while (copies.size() >= sizeof(CopyHeader)) {
    const auto [offset, size] = load<CopyHeader>(copies.data());
    copies = copies.subspan(sizeof(CopyHeader));
    if (size > copies.size() || offset > frameSize - size) break;
    copies_.try_emplace(*frame + offset, copies.first(size));
    copies = copies.subspan(size);
  }
  if (copies_.empty()) return;
  const auto& [firstAt, first] = *copies_.begin();
  const bool isShort = firstAt - *frame <= kShortAnchorBytes + kWantedStart;
  file.want({*frame - std::min(*frame, kWantedEnd), *frame + kWantedStart});
  file.want({isShort ? *frame : firstAt - kWantedEnd, firstAt + first.size()});
}

Window OutlinedSource::window(Span span) const {
  if (auto copy = copies_.upper_bound(span.begin); copy != copies_.begin()) {
    const auto& [begin, bytes] = *--copy;
    if (span.end <= begin + bytes.size()) return {bytes.view(), begin, nullptr};
  }
  return file_.window(span);
}

}  // namespace cborseek
