#include "storage/file_source.hpp"

#include <array>
#include <system_error>

#include "base/error.hpp"

namespace cborseek {

void failFileChanged() {
  throw Error(code::kFileChanged, "the file was truncated while it was open; open it again");
}

FileSource::FileSource(std::shared_ptr<const File> file, uint64_t size, Mode mode)
    : file_(std::move(file)), size_(size) {
  if (size_ != 0 && mode == Mode::Mapped)
    mapping_ = Mapping::of(*file_, {0, size_}, Mapping::Mode::ReadOnly);
}

Window FileSource::window(Span span) const {
  if (mapping_) return {mapping_->bytes(), 0, nullptr};
  const bool jumpy = access_.load(std::memory_order_relaxed) == Access::Random;
  return stableWindow(span, jumpy ? StableSource::kPeek : StableSource::kScan / 4);
}

Window FileSource::stableWindow(Span span, uint64_t ahead) const {
  const size_t wanted = std::min(std::max(span.size(), ahead), size() - span.begin);
  auto copy = std::make_shared<Buffer>();
  const size_t count = file_->read(span.begin, {copy->extend(wanted), wanted}, span.size());
  if (count < span.size()) failFileChanged();
  return {copy->view().first(count), span.begin, copy};
}

void FileSource::watch(uint64_t end) const {
  if (!mapping_) return;
  std::array<uint8_t, 4096> tail{};
  const uint64_t begin = end - std::min<uint64_t>(end, tail.size());
  size_t count = end - begin;
  if (file_->read(begin, {tail.data(), count}) < count) failFileChanged();
  while (count > 1 && tail[count - 1] == 0) --count;
  sentinelEnd_.store(begin + count, std::memory_order_relaxed);
}

void FileSource::check() const {
  if (!mapping_) return;
  const uint64_t end = sentinelEnd_.load(std::memory_order_relaxed);
  const volatile uint8_t* bytes = mapping_->bytes().data();
  // A zero may also be data, or the work of an edit in place, so the file's size decides.
  const bool cut = end != 0 && bytes[end - 1] == 0 && file_->size() < end;
  // The load above may itself run the fault handler, which sets the flag.
  std::atomic_signal_fence(std::memory_order_seq_cst);
  if (cut || mapping_->fault() == Fault::Truncated) failFileChanged();
  if (mappingFailed()) throw std::system_error(EIO, std::system_category(), "read");
}

void FileSource::advise(Access access) const {
  if (access_.load(std::memory_order_relaxed) == access) return;
  access_.store(access, std::memory_order_relaxed);
  if (mapping_) mapping_->advise(access);
}

}  // namespace cborseek
