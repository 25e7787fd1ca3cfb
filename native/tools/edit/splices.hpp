#pragma once

#include "tools/edit/draft.hpp"

namespace cborseek {

// A draft as the fewest changes to its file's bytes. Containers hold counts and not lengths, so the
// ancestors of an edit keep theirs.
struct Splices {
  struct Splice {
    Span removed;
    // The inserted span: of `bytes`, or of the file if `moved`.
    Span inserted;
    bool moved;
    // The offset in the result after what is inserted.
    uint64_t end;
  };

  // Stored bytes whose nodes are void, and the item of the result, if any, that needs new ones.
  struct Stale {
    Span stored;
    std::optional<uint64_t> item;
  };

  // Linear in the edits and in the values that they drop or move, unless those hold definitions.
  explicit Splices(const Draft& draft);

  // Where the byte at a stored offset ends up. Logarithmic.
  uint64_t shifted(uint64_t offset) const;

  // Both ascend.
  std::vector<Splice> list;
  std::vector<Stale> stale;
  Buffer bytes;
  // A log loses a record definition that later items may use, so these splices will not do.
  bool dropsRecords = false;
};

}  // namespace cborseek
