#pragma once

#include "index/stripe/head.hpp"
#include "read/snapshot.hpp"

namespace cborseek {

// The stripes that a log's frame or checkpoint lists, and where their pieces are: in the frame or
// in the side file. Immutable, and shared between threads.
class Stripes {
 public:
  // It looks in the frame even if its index was refused or ignored. A damaged directory lists no
  // stripe. `log` must outlive them.
  explicit Stripes(const Snapshot& log);

  // Whether the log has a directory at all. It loads nothing.
  static bool areIn(const Snapshot& log) {
    return kStripesExtension.in(log.extensions()).has_value();
  }
  bool isDamaged() const { return isDamaged_; }

  const Coverage& coverage() const { return directory_.coverage; }
  // One that a poke has voided is bare, and so is one whose side file is not there.
  std::span<const StripeHead> heads() const { return directory_.heads; }
  const StripeState& state() const { return state_; }
  // Null unless some pieces are there, and it exists.
  const std::shared_ptr<const File>& sideFile() const { return sideFile_; }

  // `piece` is of that stripe's head. The source is null if the piece is out of reach.
  struct Place {
    const Source* source = nullptr;
    Span bytes;
  };
  Place placeOf(size_t stripe, const StripePiece& piece) const;
  // Nothing if it is out of reach or damaged, or if an append has replaced it.
  std::optional<Buffer> load(size_t stripe, const StripePiece& piece) const;
  // Where the byte is that voids a stripe, in a sealed log.
  std::optional<uint64_t> voidOffset(size_t stripe) const;

 private:
  void locateOutside();
  void locateInside();

  const Snapshot& log_;
  StripeDirectory directory_;
  StripeState state_;
  bool isDamaged_ = false;
  std::shared_ptr<const File> sideFile_;
  std::unique_ptr<const Source> side_;
  // By stripe and piece. `kOutOfReach` if the frame has no room for it.
  std::vector<std::vector<uint64_t>> offsets_;
};

// What a log's writers have been asked to cover, in any version of the format.
Coverage coverageOf(const Snapshot& log);

}  // namespace cborseek
