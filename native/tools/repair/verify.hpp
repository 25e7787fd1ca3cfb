#pragma once

#include "tools/repair/subject.hpp"

namespace cborseek::repair {

struct Verdict {
  // The first few problems. `problemCount` is the total.
  std::vector<Error> problems;
  uint64_t problemCount = 0;
  // The number of records in which no problem was found.
  uint64_t items = 0;
  // How many of `items` no checksum covered.
  uint64_t unchecked = 0;
  bool sealed = false;
  bool checksums = false;
};

// Checks a log or a document, plain or compressed, and all that its frame says of it. One pass over
// the data, and one more each for compression, container nodes and summaries.
Verdict verify(const std::shared_ptr<const Source>& stored, const RepairOptions& options,
               uint64_t mostProblems, Progress& progress);

}  // namespace cborseek::repair
