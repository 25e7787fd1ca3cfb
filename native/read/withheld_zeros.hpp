#pragma once

#include "storage/source.hpp"

namespace cborseek {

// A run of zeros in a stream and the bytes after it, held back until it is known whether the zeros
// are a hole. The zeros are only counted. As a source, it has zeros before the run too.
class WithheldZeros final : public Source {
 public:
  explicit WithheldZeros(uint64_t begin) : zeros_{begin, begin}, released_(begin) {}

  // Takes the next bytes of the stream. Invalidates the windows.
  void append(ByteView bytes);

  Span zeros() const { return zeros_; }
  uint64_t bytesAfter() const { return after_.size(); }

  // Gives the bytes out in order: the zeros in pieces, and then all the rest.
  ByteView release();
  bool isSpent() const { return released_ == size(); }

  uint64_t size() const override { return zeros_.end + after_.size(); }
  Window window(Span span) const override;

 private:
  Window pieceAt(uint64_t offset) const;

  Span zeros_;
  Buffer after_;
  uint64_t released_;
};

}  // namespace cborseek
