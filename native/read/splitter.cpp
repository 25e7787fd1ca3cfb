#include "read/splitter.hpp"

#include "read/checksums.hpp"
#include "read/mistaken_format.hpp"

namespace cborseek {

namespace {

// Even if one of its first bytes is damaged.
bool startsFrame(Reader& in, uint64_t item) {
  if (!in.contains(item, kFramePrefix.size())) return false;
  const std::string_view start = asText(in.read(item, 2));
  return (start[0] == kFramePrefix[0] || start[1] == kFramePrefix[1]) &&
         resemblesFrame(in, item, 1);
}

}  // namespace

void Splitter::push(ByteView chunk) {
  if (start_ != origin_) {
    summer_.add(resolver_->reader(), start_);
    held_ = Buffer(held_.view().subspan(start_ - origin_));
    origin_ = start_;
  }
  held_.append(chunk);
  source_ = std::make_unique<MemorySource>(held_.view(), origin_);
  resolver_ = std::make_unique<Resolver>(Reader(*source_), definitions_, limits_);
}

void Splitter::passFrame(Span span) {
  Reader in(*source_, span.end);
  const bool hasTrailer =
      span.size() > kFramePrefix.size() + kTrailerSize && readTrailer(in, span.end);
  const std::optional<Frame> frame =
      hasTrailer ? frameAt(in, span.begin, dataBegin_) : std::nullopt;
  if (!frame) fail(code::kBadIndex, "the index frame is damaged", span.begin);
  // Otherwise the frame is of only a part, as after a log that was not sealed.
  const bool ofAll = readTrailer(in, span.end) == span.begin - dataBegin_;
  const auto stored =
      ofAll ? StoredSums::find(in, *frame, readExtensionDirectory(in, *frame)) : std::nullopt;
  if (stored && stored->data().begin == dataBegin_) {
    summer_.add(in, span.begin);
    Buffer bytes;
    summer_.appendSums(bytes);
    const std::vector<PageSum> sums = sumsIn(bytes.view());
    const auto poke = load<PendingPoke>(in.read(stored->pokeOffset(), sizeof(PendingPoke)).data());
    Span poked = poke.pagesAmong(sums.size());
    if (!poke.allows(std::span(sums).subspan(poked.begin, poked.size()))) poked = {};
    for (uint64_t page = 0; page < pageCount(stored->data()); ++page) {
      const auto expected = load<PageSum>(in.read(stored->sumOffset(page), sizeof(PageSum)).data());
      if (sums.at(page) != expected && (page < poked.begin || page >= poked.end))
        throw mismatchIn(pageSpan(stored->data(), page));
    }
  }
  summer_ = PageSummer(dataBegin_ = span.end);
}

std::optional<uint64_t> Splitter::next() {
  while (const std::optional<Span> item = nextItem()) {
    Reader& in = resolver_->reader();
    const bool isFrame = startsFrame(in, item->begin);
    if (isFrame) passFrame(*item);
    start_ = item->end;
    skipper_ = Skipper(start_);
    if (isFrame) continue;
    ++count_;
    resolver_->enter(item->begin);
    return item->begin;
  }
  return {};
}

std::optional<Span> Splitter::nextItem() {
  if (!resolver_ || start_ == source_->size()) return {};
  Reader& in = resolver_->reader();
  if (start_ == 0) refuseMistakenFormat(in, 0);

  const bool whole = skipper_.advance(in);
  if (skipper_.leastEnd() - start_ > limits_.maxItemBytes) {
    failLimit("the size of an item", "maxItemBytes", limits_.maxItemBytes, start_);
  }
  if (!whole && closed_) fail(code::kTruncated, "the data ends inside an item", start_);
  const Span item{start_, skipper_.offset()};
  if (!whole) return {};

  Dictionary& dictionary = definitions_.dictionary();
  if (skipper_.sawTag()) dictionary.scanTo(in, item.end);
  dictionary.skipTo(item.end);
  dictionary.forgetHistoryBefore(item.begin);
  return item;
}

}  // namespace cborseek
