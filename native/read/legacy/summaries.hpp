// The summaries and the word filters of format versions 1 and 2, which have an extension for each
// path. docs/internals/older-formats.md gives their bytes.
#pragma once

#include "index/stripe/field_summary.hpp"
#include "index/stripe/head.hpp"
#include "index/stripe/rows.hpp"
#include "read/snapshot.hpp"

namespace cborseek::legacy {

// These look in the frame even if its index was refused or ignored.
bool hasBlocks(const Snapshot& file);
// Nothing if the frame has no checksums that `unpackBlocks` accepts.
std::optional<std::vector<CheckedBlock>> blocksOf(const Snapshot& file);
Coverage coverageOf(const Snapshot& file);
// Throws `ERR_BAD_INDEX` unless it has no blocks, or all of them match their checksums.
void requireSoundBlocks(const Snapshot& file);

// Returns the paths whose summary or word filters fail their own hashes.
std::vector<std::string> damagedPaths(const Snapshot& log);

// The bytes that loading the summary and the words of a path reads.
uint64_t bytesOf(const Snapshot& log, std::string_view path);

// Null if there is none that can be used.
std::unique_ptr<FieldSummary> loadSummary(const Snapshot& log, std::string_view path,
                                          std::span<const Block> blocks,
                                          const FieldSummary::Derivation* derivation);

// `owner` gets what holds the rows, unless the log does. Empty if there are none that can be used.
std::vector<FilterGroup> loadWords(const Snapshot& log, std::string_view path, uint64_t blocks,
                                   std::unique_ptr<const Source>& owner);

}  // namespace cborseek::legacy
