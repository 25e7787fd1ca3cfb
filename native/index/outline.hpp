// A copy, at the end of a large frame, of the heads that lie scattered through it. Without it, a
// remote reader pays a round trip for each. docs/internals/format.md gives its bytes.
#pragma once

#include "index/extensions.hpp"

namespace cborseek {

inline constexpr ExtensionId kOutlineExtension{"outline", 1};

// Reserves room for the outline after the other extensions, if they are long enough to need one.
void reserveOutline(std::vector<Extension>& extensions);

// Writes the outline, if room was reserved. The rest of the draft must be final.
void fillOutline(FrameDraft& draft, const Frame& frame, const ExtensionDirectory& extensions);

// A sealed file, whose outline stands in for the bytes that it copies.
class OutlinedSource final : public Source {
 public:
  // Also requests the parts of the index that opening reads. Without a valid outline, every read
  // goes to `file`.
  explicit OutlinedSource(const Source& file);

  uint64_t size() const override { return file_.size(); }
  Window window(Span span) const override;
  void want(Span span) const override { file_.want(span); }

 private:
  const Source& file_;
  // The outline's copies, keyed by their offsets in the file.
  std::map<uint64_t, Buffer> copies_;
};

}  // namespace cborseek
