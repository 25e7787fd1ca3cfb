// Sets up index builders, so that writing, sealing, appending, patching and recovery all keep the
// same things in a frame.
#pragma once

#include "read/snapshot.hpp"
#include "write/builder.hpp"

namespace cborseek {

// All that a frame is to hold.
struct Recipe {
  IndexOptions index;
  // The paths of the fields to summarize, and whether to keep checksums, which summaries imply.
  // Where one is unset, a file keeps what it has and new data gets none.
  std::optional<std::vector<std::string>> summarize;
  std::optional<bool> checksums;
};

// For data whose first item will stand at `begin`.
std::unique_ptr<IndexBuilder> startBuilder(const Recipe& recipe, uint64_t begin);

// Goes on after the last item of a log whose `itemsIndexed()`, keeping what its frame holds. The
// frame must still be in the file.
std::unique_ptr<IndexBuilder> resumeBuilder(const Recipe& recipe, const Snapshot& log);

// The recipe that indexes rewritten data as this file was indexed. Its stride is 0 if it has no
// frame.
Recipe recipeOf(const Snapshot& file);

// `recipe`, with what it leaves unset as the file's frame has it, even if its index was refused.
Recipe inherit(Recipe recipe, const Snapshot& file);

}  // namespace cborseek
