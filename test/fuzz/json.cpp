// The JSON converter: its output is well-formed, and the same however the input is cut into chunks.
#include <cstdlib>

#include "conversion.hpp"
#include "formats/json/converter.hpp"

namespace cborseek::fuzz {
namespace {

Conversion convertJson(uint8_t settings, ByteView text, size_t chunk) {
  const json::BadLines tolerant =
      (settings & 32) != 0 ? json::BadLines::KeepAsText : json::BadLines::Skip;
  const json::BadLines badLines = (settings & 8) != 0 ? tolerant : json::BadLines::Refuse;
  json::Converter converter(
      {.layout = static_cast<json::Layout>((settings & 7) % 6),
       .steps = (settings & 7) == 3
                    ? std::vector<std::string>{"a", (settings & 64) != 0 ? "b" : "0"}
                    : std::vector<std::string>{},
       .badLines = badLines,
       .maxDepth = 32,
       .maxItemBytes = 2048});
  return convert(converter, text, chunk, (settings & 16) != 0);
}

}  // namespace
}  // namespace cborseek::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace cborseek::fuzz;
  if (size == 0) return 0;
  const cborseek::ByteView text(data + 1, size - 1);
  const Conversion whole = convertJson(data[0], text, size);
  if (convertJson(data[0], text, 1 + (data[0] >> 5)) != whole) std::abort();
  return 0;
}
