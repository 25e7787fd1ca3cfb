#pragma once

#include "storage/os/mapping.hpp"
#include "storage/source.hpp"

namespace cborseek {

// A file as a source. The size is fixed at construction, so later appends are not seen.
class FileSource final : public Source {
 public:
  // `Mapped` falls back to `Read` if the file cannot be mapped.
  enum class Mode : uint8_t { Mapped, Read };

  explicit FileSource(const std::shared_ptr<const File>& file, Mode mode = Mode::Mapped)
      : FileSource(file, file->size(), mode) {}
  // Exposes only the first `size` bytes of the file.
  FileSource(std::shared_ptr<const File> file, uint64_t size, Mode mode);

  uint64_t size() const override { return size_; }
  Window window(Span span) const override;
  Window stableWindow(Span span, uint64_t ahead) const override;
  void check() const override;
  bool mappingFailed() const override { return mapping_ && mapping_->fault() == Fault::Unreadable; }
  void watch(uint64_t end) const override;
  void warm(Span span) const override {
    if (mapping_) prefetchWithin(mapping_->bytes(), span);
  }
  void advise(Access access) const override;
  const File* plainFile() const override { return file_.get(); }

 private:
  std::shared_ptr<const File> file_;
  uint64_t size_;
  std::unique_ptr<Mapping> mapping_;
  // The offset of the last non-zero byte of the data, plus one. A cut before it either faults or
  // reads as zero, so one load notices a truncation even within the file's last page.
  mutable std::atomic<uint64_t> sentinelEnd_ = 0;
  mutable std::atomic<Access> access_ = Access::Sequential;
};

[[noreturn]] void failFileChanged();

}  // namespace cborseek
