#include "index/item_scanner.hpp"

#include "cbor/resolve/dictionary.hpp"
#include "cbor/wire/tags.hpp"
#include "index/frame.hpp"
#include "index/holes.hpp"

namespace cborseek {
namespace {

// The text that cbor-x bundles after an item would pass for records.
void refuseBundle(Reader& in, Span item) {
  forEachHead(in, item, [](uint64_t offset, const Head& head) {
    if (head.isTag(tag::kBundledStrings)) failBundledStrings(offset);
  });
}

[[noreturn]] void failDamagedFrame(uint64_t offset) {
  fail(code::kBadIndex, "the index frame is damaged", offset);
}

}  // namespace

ItemScanner::ItemScanner(Reader& in, uint64_t offset, Rules rules)
    : in_(in), start_(offset), offset_(offset), rules_(rules) {}

std::optional<Item> ItemScanner::next() {
  if (stopped_ || offset_ >= in_.end()) return {};
  try {
    if (const std::optional<Item> item = scan()) {
      offset_ = item->span.end;
      lastTagged_ = item->hasTags ? item->span : Span{};
      return item;
    }
  } catch (const Error& error) {
    if (error.code == code::kFileChanged) throw;
    damage_ = error;
  }
  stopped_ = true;
  return {};
}

std::optional<Item> ItemScanner::scan() {
  const ByteView start = in_.atLeast(offset_, 1);
  const uint8_t initial = start[0];
  const bool mayBeFrame = mayStartFrame(start);
  if (offset_ == start_ && startsAtHole()) [[unlikely]] {
    stopAtHole(offset_);
    return {};
  }
  const bool isFrame = mayBeFrame && hasFramePrefix(in_, offset_);
  if (rules_.claimedDataEnd == offset_ && startsDamagedFrame(isFrame)) [[unlikely]] {
    // To a reader it is a torn tail, since no record is lost with it.
    if (rules_.refuseFrames) failDamagedFrame(offset_);
    return {};
  }

  Span span{offset_, offset_};
  bool hasTags = false;
  if (!pass(span.end, hasTags)) {
    if (rules_.unsealed) return {};
    fail(code::kTruncated, "the data ends inside an item", offset_);
  }

  // The damaged frame of a joined log must not pass for a record.
  if (mayBeFrame && !isFrame && rules_.unsealed && wasFrame()) [[unlikely]]
    failDamagedFrame(offset_);

  const auto kind = static_cast<Kind>(initial >> 5);
  if (kind == Kind::Text) refuseBundle(in_, lastTagged_);
  if (rules_.unsealed && showsHole(kind) && mayBeHole(in_, span.end)) [[unlikely]] {
    stopAtHole(span.end);
    if (isFrame || holeReachesInto(in_, span)) return {};
  }
  if (isFrame) [[unlikely]] {
    if (rules_.refuseFrames) {
      fail(code::kBadIndex,
           "an index frame stands among the records, as after joining sealed files", offset_);
    }
    if (rules_.unsealed && !readTrailer(in_, span.end)) failDamagedFrame(offset_);
  }
  return Item{span, hasTags, kind, isFrame};
}

// Moves `offset` past an item, and returns whether all of it is there.
bool ItemScanner::pass(uint64_t& offset, bool& hasTags) {
  if (rules_.suspects == nullptr && rules_.layouts != nullptr && rules_.layouts->awake()) {
    for (const Layouts::Fit& fit : rules_.layouts->fit(in_.loaded(offset), 1)) {
      offset += fit.size;
      hasTags = fit.mayHaveTags;
      return true;
    }
  }
  Skipper skipper(offset);
  const bool whole =
      rules_.suspects != nullptr ? skipper.inspect(in_, *rules_.suspects) : skipper.advance(in_);
  offset = skipper.offset();
  hasTags = skipper.sawTag();
  return whole;
}

// At the offset that the file's last bytes point at.
bool ItemScanner::startsDamagedFrame(bool isFrame) {
  if (offset_ + kFramePrefix.size() >= in_.end()) return false;
  // A record may end as a trailer does, but does not also point at its own start.
  if (!isFrame) return rules_.refuseFrames ? offset_ != 0 : resemblesFrame(in_, offset_);
  // Of two joined files of one size, the second points at the frame of the first.
  Skipper frame(offset_);
  return !frame.advance(in_) || readTrailer(in_, frame.offset()) != offset_;
}

bool ItemScanner::wasFrame() {
  try {
    return nearlyHasFramePrefix(in_, offset_);
  } catch (const Error& error) {
    // A short item may end before the bytes that cannot be read.
    if (!error.hidesBytes() && error.code != code::kFileChanged) throw;
    return false;
  }
}

bool ItemScanner::startsAtHole() {
  if (!rules_.unsealed) return false;
  if (!rules_.before) return startsWithHole(in_, offset_);
  return showsHole(*rules_.before) && mayBeHole(in_, offset_);
}

// A hole that runs to the end of the file is a torn tail.
void ItemScanner::stopAtHole(uint64_t start) {
  stopped_ = true;
  const uint64_t end = endOfZeros(in_, start);
  if (end != in_.end()) damage_ = holeError({start, end});
}

}  // namespace cborseek
