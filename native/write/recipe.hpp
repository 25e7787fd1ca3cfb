// Sets up index builders, so that writing, sealing, appending, patching and recovery all keep the
// same things in a frame.
#pragma once

#include "read/revisions.hpp"
#include "write/builder.hpp"

namespace cborseek {

// All that a frame is to hold.
struct Recipe {
  IndexOptions index;
  // The paths to summarize besides those that stripes choose. An empty list turns the automatic
  // choice off. If unset, a file keeps its own paths.
  std::optional<std::vector<std::string>> summarize;
  bool checksums = true;
  // Like `summarize`, for word filters. The empty path stands for whole records.
  std::optional<std::vector<std::string>> words{};
  // The revisions are kept only if the file has checksums.
  std::vector<EarlierSize> revisions{};
  DataHome home{};
};

// Creates a builder for data whose first item will be at `begin`.
std::unique_ptr<IndexBuilder> startBuilder(const Recipe& recipe, uint64_t begin);

// Creates a builder that resumes after the indexed items of a log that is `startIndexed()`, keeping
// what its frame or checkpoint holds. Nothing of the log has been read yet. Throws `ERR_DAMAGED` if
// a part that must be read again is damaged.
std::unique_ptr<IndexBuilder> resumeBuilder(const Recipe& recipe, const Snapshot& log);

// The recipe that indexes rewritten data as this file was indexed. Its stride is 0 if it has no
// frame.
Recipe recipeOf(const Snapshot& file);

// `recipe`, with what it leaves unset as the file's frame has it, even if its index was refused.
Recipe inherit(Recipe recipe, const Snapshot& file);
// As `inherit`, for a frame of the same log, which keeps its revisions too.
Recipe continuing(const Recipe& recipe, const Snapshot& log);

}  // namespace cborseek
