#pragma once

#include "tools/edit/splices.hpp"

namespace cborseek {

// The result of splices, up to the stored offset `end`. Nothing is copied until it is read.
class SplicedSource final : public Source {
 public:
  // `onRead` is told the offset of each window.
  SplicedSource(const Source& stored, const Splices& splices, uint64_t end,
                std::function<void(uint64_t)> onRead)
      : stored_(stored), splices_(splices), end_(end), onRead_(std::move(onRead)) {}

  uint64_t size() const override { return splices_.shifted(end_); }
  Window window(Span span) const override;

 private:
  Window pieceAt(uint64_t offset) const;

  const Source& stored_;
  const Splices& splices_;
  uint64_t end_;
  std::function<void(uint64_t)> onRead_;
};

}  // namespace cborseek
