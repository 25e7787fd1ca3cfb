#pragma once

#include "tools/edit/spliced_source.hpp"
#include "write/recipe.hpp"

namespace cborseek {

// The bytes of a patched file: its data, and a frame by the given recipe.
//
// A document's nodes are shifted, and planned anew only within what was restructured. Every other
// frame is rebuilt. A log that loses a record definition is transcoded and packed again.
class Rewrite {
 public:
  // The stored data ends at `end`. The draft must outlive this, unchanged.
  Rewrite(const Draft& draft, uint64_t end, Recipe recipe, Progress* progress = nullptr);

  // Nothing for a log that is packed again, whose size is known only by writing it.
  std::optional<uint64_t> size() const;

  using Sink = std::function<void(ByteView)>;
  void write(const Sink& sink);

 private:
  bool repacks() const { return draft_.isLog() && splices_.dropsRecords; }
  bool canShiftIndex() const;
  std::unique_ptr<FrameDraft> shiftIndex() const;
  std::unique_ptr<FrameDraft> rebuildIndex() const;
  void repack(const Sink& sink) const;
  void report(uint64_t offset);

  const Draft& draft_;
  Recipe recipe_;
  Progress* progress_;
  Splices splices_;
  SplicedSource data_;
  // The new frame. May be null.
  std::unique_ptr<FrameDraft> frame_;
  bool writing_ = false;
};

// Checks what patching would otherwise hide or drop: stale checksums, a cut in the compression and
// data after a document. Then applies a patch, which is one item that stands alone.
std::unique_ptr<Draft> patchedDraft(std::shared_ptr<const Source> source,
                                    const EditOptions& options, ByteView patch);

}  // namespace cborseek
