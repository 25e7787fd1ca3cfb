#pragma once

#include "tools/edit/draft.hpp"

namespace cborseek {

// A sequence whose first item is a document and whose later items are patches, folded.
class Journal {
 public:
  // Skips the document and applies the patches. A torn last patch is left out.
  Journal(std::shared_ptr<const Source> source, const EditOptions& options);

  Draft& draft() { return draft_; }
  uint64_t patches() const { return patches_; }
  uint64_t documentEnd() const { return documentEnd_; }
  // The offset after the last whole patch. Anything beyond is a torn patch or a frame.
  uint64_t end() const { return end_; }

 private:
  Draft draft_;
  uint64_t patches_ = 0;
  uint64_t documentEnd_ = 0;
  uint64_t end_ = 0;
};

}  // namespace cborseek
