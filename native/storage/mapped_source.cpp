#include "storage/mapped_source.hpp"

#include <array>

#include "base/error.hpp"

namespace cborseek {

void failFileChanged() {
  throw Error(code::kFileChanged, "the file was truncated while it was open; open it again");
}

MappedSource::MappedSource(std::shared_ptr<const File> file) : file_(std::move(file)) {
  const uint64_t size = file_->size();
  if (size != 0) bytes_ = mapping_.emplace(*file_, Span{0, size}, Mapping::Mode::ReadOnly).bytes();
}

Window MappedSource::stableWindow(Span span, uint64_t ahead) const {
  const size_t wanted = std::min(std::max(span.size(), ahead), size() - span.begin);
  auto copy = std::make_shared<Buffer>();
  const size_t count = file_->read(span.begin, {copy->extend(wanted), wanted});
  if (count < span.size()) failFileChanged();
  return {copy->view().first(count), span.begin, copy};
}

void MappedSource::watch(uint64_t end) const {
  std::array<uint8_t, 4096> tail{};
  const uint64_t begin = end - std::min<uint64_t>(end, tail.size());
  size_t count = end - begin;
  if (file_->read(begin, {tail.data(), count}) < count) failFileChanged();
  while (count > 1 && tail[count - 1] == 0) --count;
  sentinelEnd_.store(begin + count, std::memory_order_relaxed);
}

void MappedSource::check() const {
  if (!mapping_) return;
  const uint64_t end = sentinelEnd_.load(std::memory_order_relaxed);
  const volatile uint8_t* bytes = bytes_.data();
  // A zero may also be data, or the work of an edit in place, so the file's size decides.
  const bool cut = end != 0 && bytes[end - 1] == 0 && file_->size() < end;
  // The load above may itself run the fault handler, which sets the flag.
  std::atomic_signal_fence(std::memory_order_seq_cst);
  if (cut || mapping_->faulted()) failFileChanged();
}

void MappedSource::advise(Access access) const {
  if (!mapping_ || access_.load(std::memory_order_relaxed) == access) return;
  access_.store(access, std::memory_order_relaxed);
  mapping_->advise(access);
}

}  // namespace cborseek
