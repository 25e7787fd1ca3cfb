#pragma once

#include <optional>

#include "storage/os/mapping.hpp"

namespace cborseek {

// A file as long as it was when this was made.
class MappedSource final : public Source {
 public:
  explicit MappedSource(std::shared_ptr<const File> file);

  uint64_t size() const override { return bytes_.size(); }
  Window window(Span /*span*/) const override { return {bytes_, 0, nullptr}; }
  Window stableWindow(Span span, uint64_t ahead) const override;
  void check() const override;
  void watch(uint64_t end) const override;
  void advise(Access access) const override;
  const File* plainFile() const override { return file_.get(); }

 private:
  std::shared_ptr<const File> file_;
  std::optional<Mapping> mapping_;
  ByteView bytes_;
  // The offset of the last non-zero byte of the data, plus one. A cut before it either faults or
  // reads as zero, so one load notices a truncation even within the file's last page.
  mutable std::atomic<uint64_t> sentinelEnd_ = 0;
  mutable std::atomic<Access> access_ = Access::Sequential;
};

[[noreturn]] void failFileChanged();

}  // namespace cborseek
