#pragma once

#include "read/checksums.hpp"
#include "storage/os/mapping.hpp"

namespace cborseek {

// Thrown if a poke may have changed the bytes during a read. A retry can succeed.
struct PokedMeanwhile : Error {
  PokedMeanwhile()
      : Error(code::kFileChanged,
              "the file was poked while it was being read; read again, and if that keeps failing, "
              "open the file again") {}
};

// Detects a poke that overlaps a read of a sealed file. Checksums cannot, because each page is
// verified only once. As in a seqlock, the poke's note is compared before and after. Thread-safe.
class PokeWatch {
 public:
  // `stored` locates `sums` in `file`. `file` and `sums` must outlive the watch.
  PokeWatch(const File& file, const PageSums& sums, const StoredSums& stored);

  // Call this before a read. It costs one load, but waits if a poke is under way.
  Stamp stamp() const {
    const Stamp now = loadDigests();
    return isAtRest(now) ? now : stampDuringPoke();
  }

  // Throws `PokedMeanwhile`, unless no value has been written since the stamp. One load.
  void requireNoPokeSince(Stamp stamp) const {
    if (loadDigests() != stamp || !isAtRest(stamp)) [[unlikely]]
      requireSameState(stamp);
  }

  // Whether the frame has been cut off, after which the watch sees no more pokes.
  bool isBlind() const;

 private:
  // No digest is 0, so the first one is 0 only between pokes.
  static bool isAtRest(Stamp digests) { return static_cast<PageSum>(digests) == 0; }

  Stamp loadDigests() const {
    const uint8_t* mapped = mapped_.load(std::memory_order_acquire);
    if (mapped == nullptr) [[unlikely]]
      return readDigests();
    // The fences keep the load from moving among the reads that it guards.
    std::atomic_thread_fence(std::memory_order_acquire);
    const auto digests = load<Stamp>(mapped);
    std::atomic_thread_fence(std::memory_order_acquire);
    return digests;
  }

  struct State {
    Stamp stamp;
    // Whether the poked pages are partly old and partly new.
    bool torn = false;
  };

  Stamp readDigests() const;
  void mapDigests() const;
  std::optional<State> inspect() const;
  void awaitRest() const;
  Stamp stampDuringPoke() const;
  void requireSameState(Stamp stamp) const;

  const File& file_;
  const PageSums& sums_;
  const uint64_t digestsAt_;
  // An append cuts the frame off. The fault that follows must not spoil the mapping of the data.
  mutable std::unique_ptr<Mapping> mapping_;
  // The digests within `mapping_`, or null until the mapping exists.
  mutable std::atomic<const uint8_t*> mapped_ = nullptr;
  mutable std::atomic<uint64_t> unmappedReads_ = 0;
  mutable std::atomic<bool> frameGone_ = false;
  // The digests of a note that has outlasted a wait, as one does after a crash.
  mutable std::atomic<Stamp> stalled_ = 0;
  // Set if the file was opened with a torn value, whose pages then fail their checksums.
  std::optional<Stamp> tornAtOpen_;
};

}  // namespace cborseek
