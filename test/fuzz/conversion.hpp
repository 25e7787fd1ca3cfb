// Runs a converter of text over chunks of one size.
#pragma once

#include <cstdlib>

#include "cbor/wire/skipper.hpp"
#include "formats/json/text_converter.hpp"
#include "support.hpp"

namespace cborseek::fuzz {

struct Conversion {
  std::string items;
  json::Tally tally;
  bool succeeded = false;

  bool operator==(const Conversion&) const = default;
};

// Aborts unless the output is as many well-formed items as the converter has counted.
inline Conversion convert(json::TextConverter& converter, ByteView text, size_t chunk, bool isCut) {
  Conversion result;
  result.succeeded = attempt([&] {
    for (size_t at = 0; at < text.size(); at += chunk)
      converter.push(text.subspan(at, std::min(chunk, text.size() - at)));
    if (isCut) converter.cut();
    else converter.end();
  });
  converter.takeReady([&](ByteView items, uint64_t count) {
    result.items = asText(items);
    const MemorySource source(items);
    Reader in(source);
    if (count == 0 ? !items.empty() : skip(in, 0, count) != items.size()) std::abort();
  });
  if (result.succeeded) result.tally = converter.tally();
  return result;
}

}  // namespace cborseek::fuzz
