#include "index/frame_writer.hpp"

#include "cbor/wire/head.hpp"

namespace cborseek {
namespace {

// The nodes of a frame as one list, with the sequence node first.
class Rows {
 public:
  struct Row {
    int64_t container;
    int64_t count;
    ByteView run;
    unsigned width;
    bool sorted;
  };

  explicit Rows(const FrameContent& content) : content_(content) {}

  size_t size() const { return content_.nodes.entries().size() + (content_.sequence ? 1 : 0); }

  Row operator[](size_t number) const {
    if (const std::optional<Positions>& items = content_.sequence; items && number-- == 0) {
      return {-1, static_cast<int64_t>(items->count), items->anchors.deltas(),
              items->anchors.width(), false};
    }
    const NodeList::Entry& node = content_.nodes.entries()[number];
    return {static_cast<int64_t>(node.container), static_cast<int64_t>(node.count),
            content_.nodes.run(node), node.width, node.sorted};
  }

 private:
  const FrameContent& content_;
};

void appendIntegers(Buffer& out, const Rows& rows, int64_t Rows::Row::* column) {
  size_t width = 4;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (rows[i].*column > INT32_MAX) width = 8;
  }
  appendHead(out, Kind::Tag, width == 4 ? kInt32ArrayTag : kInt64ArrayTag);
  appendHead(out, Kind::Bytes, rows.size() * width);
  for (size_t i = 0; i < rows.size(); ++i)
    out.appendLittle(static_cast<uint64_t>(rows[i].*column), width);
}

// Packs `bits` bits for each node, the first in the lowest.
template <class Field>
void appendPacked(Buffer& out, const Rows& rows, size_t bits, Field field) {
  for (size_t i = 0; i < rows.size(); ++i) {
    const size_t shift = i * bits % 8;
    if (shift == 0) out.push(0);
    out.data()[out.size() - 1] |= static_cast<uint8_t>(field(rows[i]) << shift);
  }
}

void appendSlots(Buffer& out, const Rows& rows) {
  uint64_t runBytes = 0;
  for (size_t i = 0; i < rows.size(); ++i) runBytes += rows[i].run.size();
  const size_t startWidth = slots::runsAt(rows.size(), 2) + runBytes <= UINT16_MAX ? 2 : 4;
  uint64_t start = slots::runsAt(rows.size(), startWidth);
  if (start + runBytes > INT32_MAX) {
    throw Error(code::kLimit, "the index would pass 2 GiB; use a larger stride, or fewer nodes");
  }

  appendHead(out, Kind::Bytes, start + runBytes);
  out.push(startWidth == 2 ? slots::kVersion : slots::kVersion | slots::kWideStarts);
  appendPacked(out, rows, 2, [](const Rows::Row& row) { return std::countr_zero(row.width); });
  for (size_t i = 0; i < rows.size(); ++i) {
    out.appendLittle(start, startWidth);
    start += rows[i].run.size();
  }
  out.appendLittle(start, startWidth);
  for (size_t i = 0; i < rows.size(); ++i) out.append(rows[i].run);
}

}  // namespace

void NodeList::add(uint64_t container, uint64_t count, bool sorted,
                   std::span<const uint64_t> anchors) {
  const auto delta = [&](size_t k) { return anchors[k] - (k == 0 ? container : anchors[k - 1]); };
  unsigned width = 1;
  for (size_t k = 0; k < anchors.size(); ++k) width = std::max(width, deltaWidth(delta(k)));
  const uint64_t start = runs_.size();
  for (size_t k = 0; k < anchors.size(); ++k) runs_.appendLittle(delta(k), width);
  entries_.push_back(
      {container, count, {start, runs_.size()}, static_cast<uint8_t>(width), sorted});
}

void NodeList::add(const Node& node) {
  const uint64_t start = runs_.size();
  runs_.append(node.anchors.deltas());
  entries_.push_back({node.container,
                      node.count,
                      {start, runs_.size()},
                      static_cast<uint8_t>(node.anchors.width()),
                      node.sorted});
}

uint64_t Extension::size() const {
  uint64_t total = bytes.size();
  for (const Extent& extent : extents) total += extent.bytes.size();
  return total;
}

FrameDraft::FrameDraft(const FrameContent& content) : begin_(content.dataEnd) {
  const Rows rows(content);
  const bool extended = !content.extensions.empty();
  Buffer& out = own_;
  out.append(kFramePrefix);
  appendHead(out, Kind::Array, extended ? 8 : content.pointerTable ? 7 : 6);
  appendHead(out, Kind::Unsigned, content.stride);
  appendIntegers(out, rows, &Rows::Row::container);
  appendIntegers(out, rows, &Rows::Row::count);
  appendSlots(out, rows);
  appendHead(out, Kind::Bytes, divideUp(rows.size(), 8));
  appendPacked(out, rows, 1, [](const Rows::Row& row) { return row.sorted ? 1 : 0; });

  if (content.pointerTable) appendBytes(out, content.pointerTable->view());
  else if (extended) appendHead(out, Kind::Simple, simple::kNull);
  if (extended) appendExtensions(content.extensions);

  appendHead(out, Kind::Bytes, 8);
  out.appendBig(content.dataEnd, 8);
}

void FrameDraft::appendExtensions(const std::vector<Extension>& extensions) {
  appendHead(own_, Kind::Array, 2);
  appendText(own_, kExtensionsName);
  appendHead(own_, Kind::Map, extensions.size());
  for (const Extension& extension : extensions) {
    appendText(own_, extension.name);
    appendHead(own_, Kind::Array, 2);
    appendHead(own_, Kind::Unsigned, extension.version);
    appendHead(own_, Kind::Bytes, extension.size());
    own_.append(extension.bytes.view());
    for (const Extent& extent : extension.extents) {
      inserts_.push_back({size(), own_.size(), extent});
      borrowed_ += extent.bytes.size();
    }
  }
}

std::vector<FrameDraft::Insert>::const_iterator FrameDraft::insertAfter(uint64_t offset) const {
  return std::ranges::upper_bound(inserts_, offset, {}, &Insert::offset);
}

Window FrameDraft::pieceAt(uint64_t offset) const {
  const auto next = insertAfter(offset);
  const ByteView own = own_.view().first(next != inserts_.end() ? next->after : own_.size());
  if (next == inserts_.begin()) return {own, begin_, nullptr};
  const auto& [begin, after, extent] = next[-1];
  const uint64_t end = begin + extent.bytes.size();
  if (offset >= end) return {own.subspan(after), end, nullptr};
  const Window stored = extent.source->stableWindow(extent.bytes, 0);
  return {stored.bytes.subspan(extent.bytes.begin - stored.begin, extent.bytes.size()), begin,
          stored.owner};
}

Window FrameDraft::window(Span span) const {
  if (span.begin < begin_) throw std::logic_error("a draft has only the bytes of its frame");
  return joinWindows(span, [&](uint64_t offset) { return pieceAt(offset); });
}

void FrameDraft::overwrite(uint64_t offset, ByteView bytes) {
  const Window own = pieceAt(offset);
  std::ranges::copy(bytes, own_.data() + (own.bytes.data() - own_.data()) + (offset - own.begin));
}

void FrameDraft::stream(const std::function<void(ByteView)>& take) const {
  Buffer run;
  Reader(*this).stream(span(), [&](ByteView piece) {
    run.append(piece);
    if (run.size() < StableSource::kScan) return;
    take(run.view());
    run.clear();
  });
  take(run.view());
}

Buffer FrameDraft::bytes() const {
  Buffer out;
  Reader(*this).appendTo(out, span());
  return out;
}

}  // namespace cborseek
