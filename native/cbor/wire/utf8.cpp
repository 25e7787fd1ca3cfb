#include "cbor/wire/utf8.hpp"

#include "base/error.hpp"

namespace cborseek::utf8 {

size_t validLength(ByteView bytes) {
  size_t at = 0;
  while (at < bytes.size()) {
    if (bytes.size() - at >= 8 && (load<uint64_t>(&bytes[at]) & kHighBits) == 0) {
      at += 8;
      continue;
    }
    const Character character = decode(bytes.subspan(at));
    if (!character.valid) break;
    at += character.size;
  }
  return at;
}

void append(Buffer& out, char32_t character) {
  if (character < 0x80) return out.push(static_cast<uint8_t>(character));
  unsigned following = character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
  out.push(static_cast<uint8_t>(0xff80U >> following | character >> (6 * following)));
  while (following-- != 0)
    out.push(static_cast<uint8_t>(0x80 | (character >> (6 * following) & 0x3f)));
}

bool appendAsUtf16(Buffer& out, ByteView bytes) {
  // No character has more code units than bytes.
  uint8_t* units = out.room(2 * bytes.size());
  size_t size = 0;
  const auto put = [&](char32_t unit) {
    store(units + size, static_cast<char16_t>(unit));
    size += 2;
  };

  bool valid = true;
  while (!bytes.empty()) {
    const Character character = decode(bytes);
    bytes = bytes.subspan(character.size);
    valid &= character.valid;
    if (character.value < 0x10000) {
      put(character.value);
    } else {
      put(0xd800 | (character.value - 0x10000) >> 10);
      put(0xdc00 | (character.value & 0x3ff));
    }
  }
  out.commit(size);
  return valid;
}

void failInvalid(uint64_t offset) {
  fail(code::kInvalidUtf8, "text is not valid UTF-8 (invalidUtf8: 'replace' reads it anyway)",
       offset);
}

}  // namespace cborseek::utf8
