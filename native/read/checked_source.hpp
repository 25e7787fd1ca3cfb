#pragma once

#include "read/poke_watch.hpp"

namespace cborseek {

// Wraps a source so that no data byte is returned before its checksum is verified. Each unit is
// verified on first access, and a window ends where the verified units end.
class CheckedSource final : public Source {
 public:
  // The arguments must outlive this source. Only a file that can be poked needs a `watch`.
  CheckedSource(const Source& content, const Checksums& sums, const PokeWatch* watch = nullptr);

  uint64_t size() const override { return content_.size(); }
  Window window(Span span) const override { return scanWindow(span, 0); }
  Window scanWindow(Span span, uint64_t ahead) const override;
  Window stableWindow(Span span, uint64_t ahead) const override;
  void check() const override { content_.check(); }
  Stamp stamp() const override { return watch_ != nullptr ? watch_->stamp() : 0; }
  void checkSince(Stamp stamp) const override {
    content_.check();
    if (watch_ != nullptr) watch_->requireNoPokeSince(stamp);
  }
  bool mappingFailed() const override { return content_.mappingFailed(); }
  void watch(uint64_t end) const override { content_.watch(end); }
  void warm(Span span) const override { content_.warm(span); }
  void want(Span span) const override;
  void advise(Access access) const override { content_.advise(access); }
  std::optional<Error> cut() const override { return content_.cut(); }
  const File* plainFile() const override { return content_.plainFile(); }

 private:
  bool isChecked(uint64_t unit) const {
    return (checked_[unit / 64].load(std::memory_order_relaxed) >> (unit % 64) & 1) != 0;
  }
  bool isAllChecked() const { return unchecked_.load(std::memory_order_relaxed) == 0; }
  Window admit(Window window, Span span, uint64_t ahead) const;
  bool passes(uint64_t unit, const Window& window) const;
  void markChecked(Span units) const;
  uint64_t checkedBefore(uint64_t unit) const;
  uint64_t checkedFrom(uint64_t unit) const;

  const Source& content_;
  const Checksums& sums_;
  const PokeWatch* const watch_;
  const Span data_;
  const uint64_t units_;
  // One bit for each unit, set once the unit has been verified.
  mutable std::vector<std::atomic<uint64_t>> checked_;
  mutable std::atomic<uint64_t> unchecked_;
};

}  // namespace cborseek
