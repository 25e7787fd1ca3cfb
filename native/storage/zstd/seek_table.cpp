#include "storage/zstd/seek_table.hpp"

#include "base/xxh3.hpp"
#include "storage/reader.hpp"

namespace cborseek::zstd {
namespace {

constexpr uint32_t kTableMagic = 0x184d2a5e;
constexpr uint32_t kDirectoryMagic = 0x184d2a5c;
constexpr uint32_t kFooterMagic = 0x8f92eab1;
constexpr uint64_t kHeaderSize = 8;
constexpr uint64_t kFooterSize = 9;
constexpr uint64_t kDescriptorAt = 4;
constexpr uint64_t kEntrySize = 8;
constexpr uint8_t kHasChecksums = 0x80;
constexpr uint8_t kReserved = 0x7c;
// A table of fewer comes with the first request, and gets no directory.
constexpr uint64_t kFewFrames = 8000;
// The content's own end is read next, and lies just before the directory.
constexpr uint64_t kWantedEnd = uint64_t{48} << 10;

void require(bool holds, const char* otherwise) {
  if (holds) return;
  throw Error(code::kBadCompression, std::string("the zstd seek table is damaged: ") + otherwise +
                                         "; `cborseek recover` and `zstd -d` do without it");
}

// The last of the first `count` edges that is at or before an offset of the content. Without a
// branch on the comparison, which random look-ups would mispredict half the time.
template <class Edge>
size_t lastUpTo(const std::vector<Edge>& edges, size_t count, uint64_t offset) {
  size_t found = 0;
  for (size_t left = count; left > 1; left -= left / 2)
    found += edges[found + left / 2].content <= offset ? left / 2 : 0;
  return found;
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
  const uint8_t descriptor = footer[kDescriptorAt];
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
  const uint64_t tableAt = file.size() - length;
  for (uint64_t frame = 0; frame < count; ++frame) {
    const uint8_t* entry = &bytes[kHeaderSize + frame * width];
    const Edge end = after(table.end_, entry, tableAt);
    table.add(end.stored - table.storedSize(), end.content - table.contentSize());
    if (hasChecksums) table.checksums_.push_back(load<uint32_t>(entry + kEntrySize));
  }
  if (table.storedSize() != tableAt) return {};
  return table;
}

SeekTable::Edge SeekTable::after(Edge start, const uint8_t* entry, uint64_t storedEnd) {
  const auto storedSize = load<uint32_t>(entry);
  const auto contentSize = load<uint32_t>(entry + 4);
  require(storedSize <= storedEnd - start.stored, "its frames are longer than the file");
  require(contentSize <= mostContentOf(storedSize), "a frame claims more than it can hold");
  return {start.stored + storedSize, start.content + contentSize};
}

// The start of each page and the end of the last, then the largest frame and a hash.
uint64_t SeekTable::directoryBytes(uint64_t frames) {
  return kHeaderSize + (divideUp(frames, kPageFrames) + 1) * sizeof(Edge) + 2 * sizeof(uint64_t);
}

std::optional<SeekTable> SeekTable::readInParts(const std::shared_ptr<const Source>& file) {
  Reader in(*file);
  if (in.end() < kFewFrames * kEntrySize) return read(*file);
  const ByteView end = in.read(in.end() - kEntrySize - kFooterSize, kEntrySize + kFooterSize);
  SeekTable table;
  table.frames_ = claimedFrames(end).value_or(0);
  const uint64_t length = kHeaderSize + table.frames_ * kEntrySize + kFooterSize;
  const uint64_t size = directoryBytes(table.frames_);
  const uint8_t descriptor = end[kEntrySize + kDescriptorAt];
  const bool endsWithDirectory =
      descriptor == 0 && load<uint32_t>(end.data()) == size && load<uint32_t>(&end[4]) == 0;
  if (endsWithDirectory && length + size <= in.end()) {
    const uint64_t tableAt = in.end() - length;
    file->want({tableAt - std::min(tableAt, size + kWantedEnd), tableAt});
    if (table.takeDirectory(in.read(tableAt - size, size)) && table.storedSize() == tableAt) {
      table.remote_ = std::make_unique<Remote>(file, tableAt + kHeaderSize, table.starts_.size());
      return table;
    }
  }
  return read(*file);
}

bool SeekTable::takeDirectory(ByteView directory) {
  const ByteView body = beforeXxh3(directory).value_or(ByteView());
  if (body.empty() || load<uint32_t>(body.data()) != kDirectoryMagic) return false;
  const size_t edgesEnd = body.size() - sizeof(uint64_t);
  largestFrame_ = load<uint64_t>(&body[edgesEnd]);
  if (load<Edge>(&body[kHeaderSize]) != Edge()) return false;
  for (size_t at = kHeaderSize + sizeof(Edge); at < edgesEnd; at += sizeof(Edge)) {
    starts_.push_back(std::exchange(end_, load<Edge>(&body[at])));
    if (end_.stored < starts_.back().stored ||
        end_.content - starts_.back().content > kPageFrames * uint64_t{UINT32_MAX})
      return false;
  }
  return true;
}

Span SeekTable::entriesOf(size_t page) const {
  const uint64_t end = std::min((page + 1) * kPageFrames, frames_);
  return {remote_->entriesAt + page * kPageFrames * kEntrySize,
          remote_->entriesAt + end * kEntrySize};
}

const SeekTable::Page& SeekTable::fetchedPage(size_t number) const {
  return remote_->pages.get(number, [&] {
    const Span stored = entriesOf(number);
    Reader in(*remote_->file);
    const ByteView entries = in.read(stored.begin, stored.size());
    Page edges{starts_[number]};
    for (size_t at = 0; at < entries.size(); at += kEntrySize) {
      require(load<uint32_t>(&entries[at + 4]) <= largestFrame_, "it disagrees with its directory");
      edges.push_back(after(edges.back(), &entries[at], end_.stored));
    }
    require(edges.back() == (number + 1 < starts_.size() ? starts_[number + 1] : end_),
            "it disagrees with its directory");
    return edges;
  });
}

void SeekTable::loadFor(Span content) const {
  if (!remote_) return;
  const size_t first = lastUpTo(starts_, starts_.size(), content.begin);
  const size_t last = lastUpTo(starts_, starts_.size(), content.end - 1);
  for (size_t number = first; number <= last; ++number) {
    if (!remote_->pages.has(number)) remote_->file->want(entriesOf(number));
  }
  for (size_t number = first; number <= last; ++number) fetchedPage(number);
}

Buffer SeekTable::write() && {
  Buffer out;
  if (frames_ >= kFewFrames) {
    const uint64_t size = directoryBytes(frames_ + 1);
    add(size, 0);
    out.appendLittle(kDirectoryMagic, 4);
    out.appendLittle(size - kHeaderSize, 4);
    for (const Edge start : starts_) store(out.extend(sizeof start), start);
    store(out.extend(sizeof end_), end_);
    out.appendLittle(largestFrame_, sizeof(uint64_t));
    appendXxh3(out);
  }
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
  if (frames_++ % kPageFrames == 0) {
    starts_.push_back(end_);
    pages_.push_back({end_});
  }
  end_ = {end_.stored + storedSize, end_.content + contentSize};
  pages_.back().push_back(end_);
  largestFrame_ = std::max(largestFrame_, contentSize);
}

// The last frame that starts at or before the offset, which steps over those with no content.
size_t SeekTable::frameAt(uint64_t offset) const {
  if (frames_ == 0) return 0;
  const size_t number = lastUpTo(starts_, starts_.size(), offset);
  const Page& edges = page(number);
  return number * kPageFrames + lastUpTo(edges, edges.size() - 1, offset);
}

}  // namespace cborseek::zstd
