#pragma once

#include "index/stripe/head.hpp"
#include "read/snapshot.hpp"

namespace cborseek {

// The stripes that a log's frame or checkpoint lists, and where their pieces are: in the frame or
// in the side file. Immutable, and shared between threads.
class Stripes {
 public:
  // Reads the frame even if its index was refused or ignored. A damaged directory lists no stripe.
  // `log` must outlive this object.
  explicit Stripes(const Snapshot& log);

  // Whether the log has a directory at all. It loads nothing.
  static bool areIn(const Snapshot& log) {
    return kStripesExtension.in(log.extensions()).has_value();
  }
  bool isDamaged() const { return isDamaged_; }

  const Coverage& coverage() const { return directory_.coverage; }
  // A head lists no pieces if a poke has voided its stripe, or if its side file is missing.
  std::span<const StripeHead> heads() const { return directory_.heads; }
  const StripeState& state() const { return state_; }
  // Null unless the side file exists and some pieces are stored in it.
  const std::shared_ptr<const File>& sideFile() const { return sideFile_; }

  // The location of a piece that a stripe's head lists. `source` is null if the piece is
  // unavailable.
  struct Place {
    const Source* source = nullptr;
    Span bytes;
  };
  Place placeOf(size_t stripe, const StripePiece& piece) const;
  // Loads a piece. Returns nothing if it is unavailable or damaged, or an append has replaced it.
  std::optional<Buffer> load(size_t stripe, const StripePiece& piece) const;
  // Returns the offset of the byte that marks a stripe of a sealed log as void.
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
  // Each piece's offset, by stripe and piece. `kOutOfReach` if the frame is too short to hold it.
  std::vector<std::vector<uint64_t>> offsets_;
};

// What a log's writers have been asked to cover, in any version of the format.
Coverage coverageOf(const Snapshot& log);

}  // namespace cborseek
