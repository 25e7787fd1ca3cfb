#pragma once

#include <memory>

#include "storage/os/fault_guard.hpp"
#include "storage/os/file.hpp"

namespace cborseek {

// A non-empty span of a file in memory. Reading a part that was truncated away, or that the device
// fails to give, gives zeros and sets `fault()`.
class Mapping {
 public:
  // Writes to a `Private` mapping never reach the file.
  enum class Mode : uint8_t { ReadOnly, Private };

  // Returns null if the file system cannot map files. The kinds of `Fault` can be distinguished
  // only while `file` is open.
  static std::unique_ptr<Mapping> of(const File& file, Span span, Mode mode);

  Mapping(const File& file, Span span, Mode mode);
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping();

  std::span<uint8_t> bytes() const { return region_.subspan(slack_); }
  Fault fault() const { return guard_.fault(); }
  void advise(Access access) const;

 private:
  // The OS maps from a page boundary, `slack_` bytes before the span.
  std::span<uint8_t> region_;
  size_t slack_ = 0;
  FaultGuard guard_;
};

}  // namespace cborseek
