#include "read/whole_check.hpp"

#include "read/joined_logs.hpp"
#include "read/snapshot.hpp"

namespace cborseek {

void requireSound(ByteView bytes, uint64_t begin) {
  const MemorySource plain(bytes);
  Reader in(plain);
  const std::optional<Frame> frame = findFrame(in, begin);
  if (!frame || frame->elements.size() <= Frame::Extensions) return;
  const Snapshot file(
      Catalogue::withoutIndex(std::make_shared<MemorySource>(bytes), {.begin = begin}));
  Reader(file.source()).stream(file.data(), [](ByteView /*passed*/) {});
}

void requireSoundLog(ByteView bytes) {
  const MemorySource plain(bytes);
  Reader in(plain);
  if (findFrame(in, 0) || !readTrailer(in, in.end())) return requireSound(bytes);
  if (const std::optional<Span> page = firstBadPage(plain, findJoinedLogs(plain, 0)))
    throw mismatchInRead(*page, page->begin);
}

}  // namespace cborseek
