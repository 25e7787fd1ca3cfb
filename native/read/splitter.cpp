#include "read/splitter.hpp"

#include "index/guard.hpp"
#include "index/holes.hpp"
#include "index/stripe/head.hpp"
#include "read/checksums.hpp"
#include "read/mistaken_format.hpp"

namespace cborseek {

namespace {

// So much is held back after a run of zeros, in the hope of a frame.
constexpr uint64_t kMostWithheld = uint64_t{16} << 20;

}  // namespace

void Splitter::push(ByteView chunk) {
  if (withheld_) withheld_->append(chunk);
  else hold(chunk);
}

void Splitter::hold(ByteView chunk) {
  if (start_ != origin_) {
    summer_.add(resolver_->reader(), start_);
    held_ = Buffer(held_.view().subspan(start_ - origin_));
    origin_ = start_;
  }
  const size_t unwanted = std::min<uint64_t>(toDrop_, chunk.size());
  toDrop_ -= unwanted;
  held_.append(chunk.subspan(unwanted));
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
  if (ofAll) doubt_.reset();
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
  held_ = Buffer(held_.view().subspan(span.end - origin_));
  origin_ = start_ = dataBegin_ = span.end + std::exchange(dropped_, 0);
  summer_ = PageSummer(dataBegin_);
  hold({});
}

// The pieces of a log's stripes are most of its frame, and of no use here. This empties the next
// extension of them that has begun, and returns whether there was one.
bool Splitter::dropPieces() {
  Reader& in = resolver_->reader();
  if (!in.contains(start_, kFramePrefix.size()) ||
      asText(in.read(start_, kFramePrefix.size())) != kFramePrefix)
    return false;
  bool arePieces = false;
  const uint64_t end = std::min(skipper_.offset(), in.end());
  for (uint64_t at = start_; at < end && in.contains(at, kMaxHeadSize);) {
    const Head head = in.byte(at) == kBreak ? Head{} : readHead(in, at);
    const uint64_t content = at + std::max<uint64_t>(head.size, 1);
    if (arePieces && head.isDefinite(Kind::Bytes) && head.argument != 0) {
      const uint64_t here = std::min(head.argument, in.end() - content);
      const Buffer rest(held_.view().subspan(content + here - origin_));
      held_.truncate(at - origin_);
      appendHead(held_, Kind::Bytes, 0);
      held_.append(rest.view());
      dropped_ += head.argument + head.size - 1;
      toDrop_ = head.argument - here;
      skipper_ = Skipper(start_);
      hold({});
      return true;
    }
    if (head.isString() && !in.contains(content, head.argument)) break;
    if (head.isString())
      arePieces = head.kind == Kind::Text &&
                  asText(in.read(content, head.argument)).starts_with(kPiecesPrefix);
    at = content + (head.isString() ? head.argument : 0);
  }
  return false;
}

std::optional<uint64_t> Splitter::next() {
  while (const std::optional<Span> item = nextItem()) {
    Reader& in = resolver_->reader();
    const bool isFrame = nearlyHasFramePrefix(in, item->begin);
    mayMeetHole_ = watchesForHoles_ && showsHole(static_cast<Kind>(in.byte(item->begin) >> 5));
    if (isFrame) passFrame(*item);
    else start_ = item->end;
    skipper_ = Skipper(start_);
    if (isFrame) continue;
    ++count_;
    resolver_->enter(item->begin);
    return item->begin;
  }
  return {};
}

std::optional<Span> Splitter::nextItem() {
  for (;;) {
    if (!withheld_ || releasing_) {
      if (const std::optional<Span> item = nextHeldItem()) return item;
    }
    if (!withheld_) break;
    releasing_ = releasing_ || settleZeros();
    if (!releasing_) return {};
    hold(withheld_->release());
    if (withheld_->isSpent()) withheld_.reset();
  }
  if (closed_ && doubt_) throw holeError(*doubt_);
  return {};
}

std::optional<Span> Splitter::nextHeldItem() {
  if (!resolver_ || start_ == source_->size()) return {};
  Reader& in = resolver_->reader();
  if (isGuarded_ || ((hasEnded() || in.contains(start_, kGuard.size())) && startsGuard(in, start_)))
    return passUncommitted();
  if (start_ == 0) refuseMistakenFormat(in, 0);
  if (suspectsHoles() && mayMeetHole_ && waitsForZerosAt(start_)) return {};

  const bool whole = skipper_.advance(in);
  const bool isTooLarge = skipper_.leastEnd() - start_ > limits_.maxItemBytes;
  if ((!whole || isTooLarge) && dropPieces()) return nextHeldItem();
  if (isTooLarge) {
    failLimit("the size of an item", "maxItemBytes", limits_.maxItemBytes, start_);
  }
  if (!whole && hasEnded()) {
    if (doubt_) throw holeError(*doubt_);
    fail(code::kTruncated, "the data ends inside an item", start_);
  }
  const Span item{start_, skipper_.offset()};
  if (!whole) return {};
  // The item's own last zeros may be the start of a hole, which has then made it up.
  if (suspectsHoles() && showsHole(static_cast<Kind>(in.byte(start_) >> 5)) &&
      holeReachesInto(in, item) && waitsForZerosAt(item.end))
    return {};

  Dictionary& dictionary = definitions_.dictionary();
  if (skipper_.sawTag()) dictionary.scanTo(in, item.end);
  dictionary.skipTo(item.end);
  dictionary.forgetHistoryBefore(item.begin);
  return item;
}

// An append has no frame before its commit, so one at the end is that of another log.
std::optional<Span> Splitter::passUncommitted() {
  Reader& in = resolver_->reader();
  isGuarded_ = true;
  if (in.end() - start_ < kTrailerSize) return {};
  start_ = in.end() - kTrailerSize;
  if (hasEnded() && readTrailer(in, in.end()))
    fail(code::kDamaged, "another log follows an append that was never committed", start_);
  return {};
}

Splitter::Zeros Splitter::zerosAt(uint64_t offset) {
  Reader& in = resolver_->reader();
  if (in.contains(offset, kLeastHole)) return mayBeHole(in, offset) ? Zeros::Enough : Zeros::TooFew;
  return hasEnded() || endOfZeros(in, offset) != in.end() ? Zeros::TooFew : Zeros::Unknown;
}

// Whether a hole may start at `offset`. Once there are zeros enough, it withholds all from there
// on.
bool Splitter::waitsForZerosAt(uint64_t offset) {
  const Zeros zeros = zerosAt(offset);
  if (zeros != Zeros::Enough) return zeros == Zeros::Unknown;
  withheld_ = std::make_unique<WithheldZeros>(offset);
  withheld_->append(held_.view().subspan(offset - origin_));
  releasing_ = false;
  held_.truncate(offset - origin_);
  hold({});
  return true;
}

// Returns whether the withheld bytes are to be read as records, and throws if they are a hole.
bool Splitter::settleZeros() {
  const Span zeros = withheld_->zeros();
  Reader in(*withheld_);
  if (zeros.begin == 0 && mayMeetHole_ && (closed_ || withheld_->bytesAfter() >= kHoleLookahead)) {
    mayMeetHole_ = false;
    if (!startsWithHole(in, 0)) return true;
  }
  if (withheld_->bytesAfter() > kMostWithheld) {
    doubt_ = zeros;
    return true;
  }
  if (!closed_) return false;
  vouched_ = findFrame(in, dataBegin_).has_value();
  if (vouched_) return true;
  if (withheld_->bytesAfter() != 0) throw holeError(zeros);
  endedInHole_ = true;
  throw Error(code::kTruncated, holeError(zeros).what(), start_);
}

}  // namespace cborseek
