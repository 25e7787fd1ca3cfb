// What a log keeps of its rewrites by `erase` and `update`, which change records and keep their
// positions. It holds no hash of the old bytes, since that would confirm a guess at an erased
// value.
#pragma once

#include "read/snapshot.hpp"

namespace cborseek {

inline constexpr ExtensionId kRevisionsExtension{"revisions", 1};

// A revision, and the size of the log just before it.
struct EarlierSize {
  uint64_t records;
  uint64_t end;
  // True for an `update`, and false for an `erase`.
  bool isUpdate;
};

// Returns the revisions, oldest first. Empty if the extension is absent or damaged.
std::vector<EarlierSize> revisionsOf(const Snapshot& log);
// A byte that differs after the next revision. It reads nothing.
inline uint8_t revisionMarkOf(const Snapshot& log) {
  return static_cast<uint8_t>(kRevisionsExtension.in(log.extensions()).value_or(Span()).size());
}
// The extension, without its closing hash.
Buffer packRevisions(std::span<const EarlierSize> revisions);

}  // namespace cborseek
