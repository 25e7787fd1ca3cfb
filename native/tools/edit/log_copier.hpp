#pragma once

#include <functional>

#include "write/recipe.hpp"

namespace cborseek {

// Writes a new log from records that stand alone and stretches of an old log, with a frame by the
// recipe. If the old one has a dictionary, the new one defines only the keys that it uses.
class LogCopier {
 public:
  using Sink = std::function<void(ByteView)>;

  // `log` must outlive the copier. Any header before the log's data is written at once.
  LogCopier(const Snapshot& log, const Recipe& recipe, bool packs, Sink sink, Progress* progress);

  // Takes the old log's records in this span.
  void copy(Span records);
  void add(ByteView record);
  // Writes what it holds, and the frame. Returns the number of records.
  uint64_t finish();

 private:
  void flushIfFull();
  void flush();

  const Snapshot& log_;
  bool packs_;
  Sink sink_;
  Progress* progress_;
  // Read and not mapped, so that a file of any size leaves nothing resident.
  StableSource stable_;
  Resolver resolver_;
  std::unique_ptr<IndexBuilder> builder_;
  Buffer batch_;
};

// Throws `ERR_BAD_INDEX` for sealed logs that were joined, whose frames a copy would keep.
void refuseJoins(const Snapshot& log);

}  // namespace cborseek
