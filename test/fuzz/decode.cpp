// The splitter, the resolver, the tape, the transcoder and the record packer, on a stream of items.
#include <cstdlib>

#include "cbor/resolve/record_packer.hpp"
#include "cbor/resolve/transcoder.hpp"
#include "read/splitter.hpp"
#include "read/tape/tape_writer.hpp"
#include "support.hpp"

namespace cborseek::fuzz {
namespace {

void takeItems(Splitter& splitter, DecodeOptions options) {
  static TapeWriter tape;
  if (tape.stale()) tape.forget();
  while (const std::optional<uint64_t> item = splitter.next()) {
    attempt([&] { tape.write(splitter.resolver(), Place{*item}, options); });
    Buffer alone;
    if (!attempt([&] { transcode(splitter.resolver(), {*item}, alone); })) continue;

    // What the transcoder and the packer write is one well-formed item.
    const Buffer packed = packRecords(alone.view(), Dictionary());
    BytesResolver again(packed.view());
    if (skip(again->reader(), 0) != packed.size()) std::abort();
  }
}

void decodeInChunks(uint8_t settings, ByteView bytes) {
  const DecodeOptions options{(settings & 1) != 0, (settings & 2) != 0, (settings & 4) != 0};
  const size_t chunk = size_t{1} << (settings >> 4);
  Splitter splitter(kSmallLimits);
  for (size_t at = 0; at < bytes.size(); at += chunk) {
    splitter.push(bytes.subspan(at, std::min(chunk, bytes.size() - at)));
    takeItems(splitter, options);
  }
  splitter.close();
  takeItems(splitter, options);
}

}  // namespace
}  // namespace cborseek::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace cborseek::fuzz;
  if (size != 0) attempt([&] { decodeInChunks(data[0], {data + 1, size - 1}); });
  return 0;
}
