#pragma once

#include "read/stripes.hpp"
#include "write/stripe/piece_choice.hpp"

namespace cborseek {

// How a frame is to hold a log's stripes.
struct StripePlacing {
  // Whether the stripes in the side file stay there.
  bool staysOutside = false;
  // If set, this is called for each piece of a stripe and returns whether the frame keeps it.
  std::function<bool(const StripeHead&, const StripePiece&, const Extent&)> keeps{};
};

// Keeps the full stripes of a log that is being written, with only their heads in memory. Their
// pieces wait in a scratch file, or are in the log's side file, where readers find them.
class StripeStore {
 public:
  // The scratch file is made beside this one. With no name, or if that fails, pieces stay in
  // memory.
  StripeStore(Coverage coverage, std::string neighbour)
      : coverage_(std::move(coverage)), neighbour_(std::move(neighbour)) {
    coverage_.pack(outsideDirectory_);
  }

  size_t size() const { return stripes_.size(); }
  const StripeHead& operator[](size_t stripe) const { return stripes_[stripe].head; }
  // Whether any stripes are waiting to be moved to the side file.
  bool hasWaiting() const { return bytes_ != 0 && outside_ != size(); }
  bool hasSideFile() const { return side_ != nullptr; }
  bool isSideFile(const File& file) const { return side_ && side_->number() == file.number(); }

  void add(BuiltStripe stripe);
  // Adopts the stripes in a log's side file, if they all seem present. The store must be empty.
  void adoptOutside(const Stripes& stored);
  // Moves all stripes to a side file, which may already hold the first of them.
  void moveOut(std::shared_ptr<const File> side);

  // The directory of the stripes in the side file, in a checkpoint's form. It only grows.
  ByteView outsideDirectory() const { return outsideDirectory_.view(); }
  // Whether a frame at `dataEnd` should leave the stripes in the side file. Moving them in, and out
  // again at the next append, is worthwhile only once as many new bytes have been appended.
  bool prefersOutside(uint64_t dataEnd) const;
  // The extensions of a frame at `dataEnd`. `last` is a stripe that is not full, and may be null.
  void describe(std::vector<Extension>& extensions, const BuiltStripe* last, uint64_t dataEnd,
                const StripePlacing& placing) const;

 private:
  struct Kept {
    StripeHead head;
    // The stripe's pieces, in the order of its head.
    Extent pieces;
  };

  void spill();
  void listAsOutside();
  void moveTo(const std::shared_ptr<const File>& file, size_t first, uint64_t offset);

  const Coverage coverage_;
  const std::string neighbour_;
  std::vector<Kept> stripes_;
  uint64_t bytes_ = 0;

  std::shared_ptr<const File> side_;
  // The number of leading stripes that are in the side file.
  size_t outside_ = 0;
  uint64_t outsideBytes_ = 0;
  Buffer outsideDirectory_;
  uint64_t insideAt_ = 0;

  std::shared_ptr<const File> scratch_;
  uint64_t scratchBytes_ = 0;
  // The stripes from this one on are in memory.
  size_t firstHeld_ = 0;
  uint64_t heldBytes_ = 0;
};

}  // namespace cborseek
