// The JSON converter: its output is well-formed, and the same however the input is cut into chunks.
#include <cstdlib>

#include "cbor/wire/skipper.hpp"
#include "formats/json/converter.hpp"
#include "support.hpp"

namespace cborseek::fuzz {
namespace {

struct Conversion {
  std::string items;
  uint64_t count = 0;
  uint64_t skipped = 0;
  bool succeeded = false;

  bool operator==(const Conversion&) const = default;
};

Conversion convertJson(uint8_t settings, ByteView text, size_t chunk) {
  const json::BadLines tolerant =
      (settings & 32) != 0 ? json::BadLines::KeepAsText : json::BadLines::Skip;
  const json::BadLines badLines = (settings & 8) != 0 ? tolerant : json::BadLines::Refuse;
  json::Converter converter({.layout = static_cast<json::Layout>((settings & 7) % 5),
                             .steps = (settings & 7) == 3 ? std::vector<std::string>{"a", "0"}
                                                          : std::vector<std::string>{},
                             .badLines = badLines,
                             .maxDepth = 32,
                             .maxItemBytes = 2048});
  Conversion result;
  result.succeeded = attempt([&] {
    for (size_t at = 0; at < text.size(); at += chunk)
      converter.push(text.subspan(at, std::min(chunk, text.size() - at)));
    if ((settings & 16) != 0) converter.cut();
    else converter.end();
  });
  converter.takeReady([&](ByteView items, uint64_t count) {
    result.items = asText(items);
    result.count = count;
  });
  result.skipped = converter.badLineCount();
  return result;
}

uint64_t countItems(ByteView items) {
  const MemorySource source(items);
  Reader in(source);
  uint64_t count = 0;
  for (uint64_t at = 0; at != in.end(); at = skip(in, at)) ++count;
  return count;
}

}  // namespace
}  // namespace cborseek::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace cborseek::fuzz;
  if (size == 0) return 0;
  const cborseek::ByteView text(data + 1, size - 1);
  const Conversion whole = convertJson(data[0], text, size);
  if (countItems(cborseek::asBytes(whole.items)) != whole.count) std::abort();
  if (convertJson(data[0], text, 1 + (data[0] >> 5)) != whole) std::abort();
  return 0;
}
