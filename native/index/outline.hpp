// A copy, at the end of a large frame, of the heads that lie scattered through it. Without it, a
// remote reader pays a round trip for each. docs/internals/format.md gives its bytes.
#pragma once

#include "index/extensions.hpp"

namespace cborseek {

inline constexpr ExtensionId kOutlineExtension{"outline", 1};

// Adds room for it after the other extensions, if they are long enough to need it.
void reserveOutline(std::vector<Extension>& extensions);

// Fills that room, if there is one, in the draft of `frame`, which is otherwise final.
void fillOutline(FrameDraft& draft, const Frame& frame, const ExtensionDirectory& extensions);

// A sealed file, whose outline stands in for the bytes that it copies.
class OutlinedSource final : public Source {
 public:
  // Also wants what opening reads of the index. With no sound outline, it changes nothing.
  explicit OutlinedSource(const Source& file);

  uint64_t size() const override { return file_.size(); }
  Window window(Span span) const override;
  void want(Span span) const override { file_.want(span); }

 private:
  const Source& file_;
  // By their offsets in the file.
  std::map<uint64_t, Buffer> copies_;
};

}  // namespace cborseek
