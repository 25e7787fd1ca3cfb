#pragma once

#include <optional>

#include "cbor/wire/layouts.hpp"
#include "cbor/wire/skipper.hpp"

namespace cborseek {

// A top-level item that is known to be well-formed.
struct Item {
  Span span;
  // An item without tags has no string reference, shape or record either.
  bool hasTags;
  // The kind that the item's major type gives.
  Kind kind;
  // Whether the item is the frame of a sealed file that has more data joined after it.
  bool isFrame;
};

// Finds the top-level items of data that has no usable index, and tells a torn tail from damage.
class ItemScanner {
 public:
  struct Rules {
    // The data may have been cut by a crash: its last item may be partial, and a long run of zeros
    // may be a hole that the file system left, not a run of integers.
    bool unsealed = false;
    // The kind of the item before the first one, unless the data starts there.
    std::optional<Kind> before = std::nullopt;
    // A frame among the items, or the remains of one, is damage.
    bool refuseFrames = false;
    // What the trailer says of a file in which no frame was found.
    std::optional<uint64_t> claimedDataEnd = std::nullopt;
    // If set, each item is inspected and the findings are added here.
    Suspects* suspects = nullptr;
    // If set while `suspects` is not, items with a known layout are skipped by that layout.
    Layouts* layouts = nullptr;
  };

  ItemScanner(Reader& in, uint64_t offset, Rules rules);

  // Returns the next item, or nothing at the end of the data, a torn tail or damage. Throws if a
  // read fails.
  std::optional<Item> next();

  // The end of the last good item.
  uint64_t offset() const { return offset_; }
  // Whether the scanner has found that no good item follows.
  bool stopped() const { return stopped_; }
  // Why the scan stopped early, unless at a torn tail.
  const std::optional<Error>& damage() const { return damage_; }

 private:
  std::optional<Item> scan();
  bool pass(uint64_t& offset, bool& hasTags);
  bool startsDamagedFrame(bool isFrame);
  bool wasFrame();
  bool startsAtHole();
  void stopAtHole(uint64_t start);

  Reader& in_;
  uint64_t start_;
  uint64_t offset_;
  Rules rules_;
  std::optional<Error> damage_;
  // The previous item, if it has tags.
  Span lastTagged_{};
  bool stopped_ = false;
};

}  // namespace cborseek
