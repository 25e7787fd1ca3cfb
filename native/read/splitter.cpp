#include "read/splitter.hpp"

#include "index/frame.hpp"
#include "read/mistaken_format.hpp"

namespace cborseek {

void Splitter::push(ByteView chunk) {
  if (start_ != origin_) {
    held_ = Buffer(held_.view().subspan(start_ - origin_));
    origin_ = start_;
  }
  held_.append(chunk);
  source_ = std::make_unique<MemorySource>(held_.view(), origin_);
  resolver_ = std::make_unique<Resolver>(Reader(*source_), definitions_, limits_);
}

// Only more bytes, or their absence, tell the final frame from one that joining files left inside.
bool Splitter::holdsBack(Span item) {
  Reader& in = resolver_->reader();
  return item.end == in.end() && hasFramePrefix(in, item.begin) &&
         (!closed_ || readTrailer(in, item.end) == item.begin);
}

std::optional<uint64_t> Splitter::next() {
  if (!resolver_ || start_ == source_->size()) return {};
  Reader& in = resolver_->reader();
  if (start_ == 0) refuseMistakenFormat(in, 0);

  const bool whole = skipper_.advance(in);
  if (skipper_.leastEnd() - start_ > limits_.maxItemBytes) {
    failLimit("the size of an item", "maxItemBytes", limits_.maxItemBytes, start_);
  }
  if (!whole && closed_) fail(code::kTruncated, "the data ends inside an item", start_);
  const Span item{start_, skipper_.offset()};
  if (!whole || holdsBack(item)) return {};

  Dictionary& dictionary = definitions_.dictionary();
  if (skipper_.sawTag()) dictionary.scanTo(in, item.end);
  dictionary.skipTo(item.end);
  dictionary.forgetHistoryBefore(item.begin);

  start_ = item.end;
  skipper_ = Skipper(start_);
  ++count_;
  resolver_->enter(item.begin);
  return item.begin;
}

}  // namespace cborseek
