#include "index/anchor_pages.hpp"

#include "base/xxh3.hpp"
#include "index/frame_hash.hpp"
#include "index/node_table.hpp"

namespace cborseek {
namespace {

constexpr uint64_t kPageAnchors = 8192;

uint64_t directoryBytes(uint64_t anchors) {
  return sizeof(AnchorPages::Header) +
         divideUp(anchors, kPageAnchors) * sizeof(AnchorPages::Entry) + sizeof(uint64_t);
}

}  // namespace

void reserveAnchorPages(FrameContent& content) {
  if (!content.sequence || content.sequence->anchors.deltas().size() <= kShortAnchorBytes) return;
  content.extensions.push_back(
      kAnchorPagesExtension.reserving(directoryBytes(content.sequence->anchors.size())));
}

void fillAnchorPages(FrameDraft& draft, const Frame& frame, const ExtensionDirectory& extensions,
                     uint64_t dataBegin) {
  const std::optional<Span> room = kAnchorPagesExtension.in(extensions);
  if (!room) return;
  Reader in(draft);
  const auto [anchors, count, stride] =
      NodeTable::borrow(in, frame).sequence().value_or(Positions());
  const ByteView deltas = anchors.deltas();
  const auto offset = static_cast<uint64_t>(deltas.data() - in.read(frame.span.begin, 1).data());
  const Span omitted{frame.span.begin + offset, frame.span.begin + offset + deltas.size()};

  Buffer directory;
  store(directory.extend(sizeof(AnchorPages::Header)),
        AnchorPages::Header{offset, anchors.width(), count, stride,
                            hashOfFrame(in, frame, extensions, dataBegin, omitted)});
  uint64_t anchor = 0;
  for (uint64_t k = 0; k < anchors.size(); ++k) {
    anchor += anchors.delta(k);
    if (k % kPageAnchors != 0) continue;
    const ByteView page = deltas.subspan(
        k * anchors.width(), std::min(kPageAnchors, anchors.size() - k) * anchors.width());
    store(directory.extend(sizeof(AnchorPages::Entry)), AnchorPages::Entry{anchor, xxh3(page)});
  }
  appendXxh3(directory);
  if (directory.size() != room->size())
    throw std::logic_error("the anchors' directory does not fit");
  draft.overwrite(room->begin, directory.view());
}

std::unique_ptr<AnchorPages> AnchorPages::find(Reader& in, const Source& file, const Frame& frame,
                                               const ExtensionDirectory& extensions) {
  const std::optional<Span> stored = kAnchorPagesExtension.in(extensions);
  if (!stored || stored->size() < directoryBytes(1) || frame.origin != 0) return nullptr;
  const std::optional<ByteView> body = beforeXxh3(in.read(stored->begin, stored->size()));
  if (!body) return nullptr;

  const auto header = cborseek::load<Header>(body->data());
  if (header.stride - 1 >= INT32_MAX || header.count > frame.span.begin ||
      header.width > sizeof(uint64_t) || !std::has_single_bit(header.width) ||
      header.offset > frame.span.size())
    return nullptr;
  const uint64_t anchors = divideUp(header.count, header.stride);
  if (anchors > (frame.span.size() - header.offset) / header.width ||
      stored->size() != directoryBytes(anchors))
    return nullptr;
  std::vector<Entry> entries;
  for (size_t at = sizeof header; at < body->size(); at += sizeof(Entry)) {
    const auto next = cborseek::load<Entry>(&(*body)[at]);
    if (next.firstAnchor >= frame.span.begin ||
        (!entries.empty() && next.firstAnchor <= entries.back().firstAnchor))
      return nullptr;
    entries.push_back(next);
  }
  return std::make_unique<AnchorPages>(file, frame, header, std::move(entries));
}

AnchorPages::AnchorPages(const Source& file, const Frame& frame, const Header& header,
                         std::vector<Entry> entries)
    : file_(file),
      dataEnd_(frame.span.begin),
      header_(header),
      bytes_{dataEnd_ + header.offset,
             dataEnd_ + header.offset + divideUp(header.count, header.stride) * header.width},
      entries_(std::move(entries)),
      pages_(entries_.size()) {}

bool AnchorPages::vouchesFor(Reader& in, const Frame& frame, const ExtensionDirectory& extensions,
                             uint64_t dataBegin) const {
  return hashOfFrame(in, frame, extensions, dataBegin, bytes_) == header_.frameHash;
}

Span AnchorPages::bytesOf(size_t page) const {
  const uint64_t size = kPageAnchors * header_.width;
  return {bytes_.begin + page * size, std::min(bytes_.begin + (page + 1) * size, bytes_.end)};
}

Buffer AnchorPages::deltasOf(size_t page) const {
  const auto isSound = [&](const Buffer& deltas) {
    return xxh3(deltas.view()) == entries_[page].hash;
  };
  Buffer deltas;
  try {
    const StableSource stable(file_, 0);
    Reader(stable).appendTo(deltas, bytesOf(page));
  } catch (const Error& error) {
    const bool isLost = error.code == code::kFileChanged || error.code == code::kBadCompression;
    if (!isLost || !offsetOf_) throw;
  }
  if (isSound(deltas)) return deltas;
  if (!offsetOf_) {
    throw Error(code::kBadIndex,
                "the index of the records from " +
                    std::to_string(page * kPageAnchors * header_.stride) +
                    " on does not match its checksum; a downloaded copy reads without it");
  }
  deltas = rebuilt(page);
  if (isSound(deltas)) return deltas;
  throw Error(code::kFileChanged, "the file was written over while it was open; open it again");
}

Buffer AnchorPages::rebuilt(size_t page) const {
  const uint64_t first = page * kPageAnchors;
  const uint64_t end = first + bytesOf(page).size() / header_.width;
  Buffer deltas;
  uint64_t last = first == 0 ? 0 : offsetOf_((first - 1) * header_.stride);
  for (uint64_t k = first; k < end; ++k) {
    const uint64_t before = std::exchange(last, offsetOf_(k * header_.stride));
    deltas.appendLittle(last - before, static_cast<unsigned>(header_.width));
  }
  return deltas;
}

Anchors AnchorPages::anchorsOf(size_t page) const {
  const auto width = static_cast<unsigned>(header_.width);
  const Page& loaded = pages_.get(page, [&] {
    Page fresh{deltasOf(page), {}};
    const uint64_t base = entries_[page].firstAnchor - loadLittle(fresh.deltas.data(), width);
    fresh.checkpoints =
        checkpointsOf(Anchors(fresh.deltas.view(), width, base),
                      page + 1 < entries_.size() ? entries_[page + 1].firstAnchor : dataEnd_);
    return fresh;
  });
  return {loaded.deltas.view(), width, 0, loaded.checkpoints};
}

uint64_t AnchorPages::operator[](uint64_t k) const {
  if (k % kPageAnchors == 0) return entries_.at(k / kPageAnchors).firstAnchor;
  return anchorsOf(k / kPageAnchors)[k % kPageAnchors];
}

uint64_t AnchorPages::countBefore(uint64_t offset) const {
  const auto after = std::ranges::lower_bound(entries_, offset, {}, &Entry::firstAnchor);
  if (after == entries_.begin()) return 0;
  const auto page = static_cast<size_t>(after - entries_.begin() - 1);
  return page * kPageAnchors + anchorsOf(page).countBefore(offset);
}

PositionList AnchorPages::whole() const {
  PositionList positions(header_.stride);
  std::vector<uint64_t> offsets;
  for (size_t page = 0; page < entries_.size(); ++page) {
    const Anchors anchors = anchorsOf(page);
    offsets.assign(1, entries_[page].firstAnchor);
    for (uint64_t k = 1; k < anchors.size(); ++k)
      offsets.push_back(offsets.back() + anchors.delta(k));
    positions.extend(offsets, std::min(count(), (page + 1) * kPageAnchors * stride()));
  }
  return positions;
}

void AnchorPages::load(Span anchors) const {
  const Span pages{anchors.begin / kPageAnchors,
                   std::min<uint64_t>(divideUp(anchors.end, kPageAnchors), entries_.size())};
  for (uint64_t page = pages.begin; page < pages.end; ++page) {
    if (!pages_.has(page)) file_.want(bytesOf(page));
  }
  for (uint64_t page = pages.begin; page < pages.end; ++page) anchorsOf(page);
}

}  // namespace cborseek
