#include "formats/json/text_record.hpp"

#include <chrono>

#include "cbor/wire/head.hpp"
#include "cbor/wire/utf8.hpp"

namespace cborseek::json {

Buffer withReplacements(ByteView text) {
  Buffer valid;
  while (!text.empty()) {
    const utf8::Character character = utf8::decode(text);
    utf8::append(valid, character.value);
    text = text.subspan(character.size);
  }
  return valid;
}

ByteView firstText(ByteView line) {
  if (line.size() <= kMaxTextBytes) return line;
  size_t size = kMaxTextBytes;
  while (size > kMaxTextBytes - 3 && (line[size] & 0xc0) == 0x80) --size;
  return line.first(size);
}

void appendTextRecord(Buffer& out, ByteView text, bool isLive) {
  const bool valid = utf8::isValid(text);
  appendHead(out, Kind::Map, (valid ? 1 : 2) + (isLive ? 1 : 0));
  if (isLive) {
    namespace chrono = std::chrono;
    const auto now = chrono::floor<chrono::milliseconds>(chrono::system_clock::now());
    appendText(out, "time");
    appendHead(out, Kind::Unsigned, static_cast<uint64_t>(now.time_since_epoch().count()));
  }
  appendText(out, "text");
  if (valid) return appendText(out, asText(text));
  appendText(out, asText(withReplacements(text).view()));
  appendText(out, "bytes");
  appendHead(out, Kind::Bytes, text.size());
  out.append(text);
}

}  // namespace cborseek::json
