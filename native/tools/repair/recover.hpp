#pragma once

#include <functional>

#include "tools/repair/log_walk.hpp"
#include "write/recipe.hpp"

namespace cborseek::repair {

// Records in the output that may be wrong.
struct Guess {
  Span positions;
  // Where they were in the input.
  Span bytes;
};

struct Recovery {
  uint64_t items = 0;
  std::vector<Loss> lost;
  std::vector<Guess> uncertain;
  uint64_t droppedFrames = 0;
  // The number of recovered items that no checksum covered.
  uint64_t unchecked = 0;
};

struct RecoverOptions : RepairOptions {
  bool salvage = false;
  // Options that the recipe leaves unset are taken from the input, as is the stride.
  Recipe recipe;
};

// Gives `write` a sealed log of the records that can be saved, piece by piece. It holds the index,
// the list of losses and the largest record in memory.
Recovery recover(const std::shared_ptr<const Source>& stored, const RecoverOptions& options,
                 const std::function<void(ByteView)>& write, Progress& progress);

}  // namespace cborseek::repair
