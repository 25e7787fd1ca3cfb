#pragma once

#include <string>

#include "base/limits.hpp"
#include "index/frame.hpp"

namespace cborseek {

class Snapshot;

// The user's `index` option. Only `openSnapshot` looks at it.
enum class IndexMode : uint8_t { Trust, Verify, Ignore };

struct OpenOptions {
  FileKind kind = FileKind::Sequence;
  IndexMode index = IndexMode::Trust;
  // Where the data starts, after a foreign header.
  uint64_t begin = 0;
  Limits limits{};
  // In `Verify` mode, checks the extensions of higher layers, and throws to refuse the index.
  void (*verifyExtensions)(const Snapshot&) = nullptr;
  // Whether each byte is checked against its checksum, and the frame against its hash.
  bool checked = true;
  // The file's absolute name, by which its checkpoint is found. It may be empty.
  std::string path{};
  // Whether each read is a round trip, so that a reader should ask for few and large ranges.
  bool remote = false;
  // Whether a frame among the records of an unsealed log is damage, and not a join of two files.
  bool refusesJoins = false;
};

}  // namespace cborseek
