// What sealing and appending need to know of a file that exists. Nothing here changes it.
#pragma once

#include "write/recipe.hpp"

namespace cborseek {

// What follows the last whole item.
enum class Tail : uint8_t {
  None,
  Frame,
  TornFrame,
  TornItem,
  Damage,
  // A killed atomic append, behind its guard.
  Uncommitted,
};

struct Survey {
  // The builder has consumed every whole item, so the tail starts at its `end()`.
  std::unique_ptr<IndexBuilder> builder;
  Tail tail;
  uint64_t fileSize;
  // What is wrong, if the tail is `Damage`.
  std::optional<Error> damage = {};
};

// Takes over the log's index or checkpoint if that can be used, and scans the rest. `path` is
// absolute.
Survey surveyToAppend(const std::shared_ptr<const File>& file, const std::string& path,
                      Recipe recipe);

// Scans the data from `begin` on, whatever index it has. Throws at damage.
Survey surveyToSeal(const std::shared_ptr<const File>& file, const std::string& path, Recipe recipe,
                    uint64_t begin, Progress& progress);

}  // namespace cborseek
