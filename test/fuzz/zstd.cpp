// A compressed file: its seek table, the walk over its frames, and reads that cross them.
#include <cstdlib>

#include "read/lost_items.hpp"
#include "read/open_source.hpp"
#include "storage/zstd/compressed_source.hpp"

using namespace cborseek;

namespace {

// A few bytes can stand for gigabytes, which would only be slow.
constexpr uint64_t kMostContent = uint64_t{16} << 20;

void readItems(const std::shared_ptr<const Source>& source) {
  const Snapshot snapshot(Catalogue::load(source, {}));
  try {
    snapshot.items().count();
    Reader(*source).stream(snapshot.data(), [](ByteView /*piece*/) {});
  } catch (Error& error) {
    nameLostItems(error, snapshot);
  }
}

// Whatever is not reported lost must read, and the same in one window as in pieces.
void readAroundLosses(const zstd::CompressedSource& source) {
  Progress progress;
  std::vector<Span> losses = source.findLosses(progress);
  losses.push_back({source.size(), source.size()});
  uint64_t begin = 0;
  for (const Span lost : losses) {
    Reader in(source);
    Buffer pieces;
    in.appendTo(pieces, {begin, lost.begin});
    if (asText(pieces.view()) != asText(in.read(begin, lost.begin - begin))) std::abort();
    begin = lost.end;
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  std::shared_ptr<const Source> source;
  try {
    source = openSource(Buffer(ByteView(data, size)));
    if (zstd::CompressedSource::of(*source) == nullptr || source->size() > kMostContent) return 0;
    readItems(source);
  } catch (const Error&) {
    if (!source) return 0;
  }
  readAroundLosses(*zstd::CompressedSource::of(*source));
  return 0;
}
