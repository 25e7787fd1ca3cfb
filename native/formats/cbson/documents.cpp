#include "formats/cbson/documents.hpp"

#include "storage/file_source.hpp"

namespace cborseek::cbson {

Documents::Documents(std::shared_ptr<const Source> source)
    : source_(std::move(source)), in_(*source_) {
  source_->watch(source_->size());
  refuseOtherFormats(in_);
}

Documents Documents::continuedIn(std::shared_ptr<const Source> source) const {
  if (source->size() < end_) failFileChanged();
  Documents grown(std::move(source));
  grown.anchors_ = anchors_;
  grown.count_ = count_;
  grown.end_ = end_;
  return grown;
}

std::optional<Element> Documents::at(uint64_t position) {
  while (position >= count_) {
    if (scanOne()) continue;
    if (damage_) throw Error(*damage_);
    return {};
  }
  const uint64_t anchored = position - position % kStride;
  if (lastPosition_ < anchored || lastPosition_ > position) {
    lastPosition_ = anchored;
    lastOffset_ = anchors_[position / kStride];
  }
  for (; lastPosition_ < position; ++lastPosition_) lastOffset_ = rootAt(in_, lastOffset_).span.end;
  return rootAt(in_, lastOffset_);
}

void Documents::scan(Progress* progress) {
  constexpr uint64_t kBetweenReports = 4096;
  if (progress) progress->setTotal(in_.end());
  while (scanOne()) {
    if (progress && count_ % kBetweenReports == 0) progress->report(end_);
  }
  source_->check();
}

bool Documents::scanOne() {
  if (damage_ || end_ == in_.end()) return false;
  try {
    const Span span = rootAt(in_, end_).span;
    if (count_ % kStride == 0) anchors_.push_back(span.begin);
    ++count_;
    end_ = span.end;
    return true;
  } catch (Error& error) {
    error.item = count_;
    damage_ = error;
    return false;
  }
}

}  // namespace cborseek::cbson
