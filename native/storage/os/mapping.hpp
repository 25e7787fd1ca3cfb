#pragma once

#include "storage/os/fault_guard.hpp"
#include "storage/os/file.hpp"
#include "storage/source.hpp"

namespace cborseek {

// A non-empty span of a file in memory. Reading a part that was truncated away gives zeros and sets
// `faulted()`.
class Mapping {
 public:
  // Writes to a `Private` mapping never reach the file.
  enum class Mode : uint8_t { ReadOnly, Private };

  Mapping(const File& file, Span span, Mode mode);
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping();

  std::span<uint8_t> bytes() const { return region_.subspan(slack_); }
  bool faulted() const { return guard_.faulted(); }
  void advise(Access access) const;

 private:
  // The OS maps from a page boundary, `slack_` bytes before the span.
  std::span<uint8_t> region_;
  size_t slack_ = 0;
  FaultGuard guard_;
};

}  // namespace cborseek
