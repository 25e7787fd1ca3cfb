#include "formats/print/text.hpp"

#include "base/hex.hpp"

namespace cborseek::print {
namespace {

bool actsOnTerminal(char32_t c) {
  return c < 0x20 || (c >= 0x7f && c <= 0x9f) || (c >= 0x2028 && c <= 0x202e) ||
         (c >= 0x2066 && c <= 0x2069) || c == 0x061c || c == 0x200e || c == 0x200f;
}

void appendEscape(Buffer& out, char32_t c) {
  constexpr std::string_view kNamed = "\"\\\b\f\n\r\t";
  constexpr std::string_view kNames = "\"\\bfnrt";
  const size_t named = c < 0x80 ? kNamed.find(static_cast<char>(c)) : std::string_view::npos;
  out.push('\\');
  if (named != std::string_view::npos) return out.push(kNames[named]);
  out.push('u');
  appendHex(out, std::array{static_cast<uint8_t>(c >> 8), static_cast<uint8_t>(c)});
}

}  // namespace

bool appendEscaped(Buffer& out, ByteView text, Escaping escaping) {
  bool valid = true;
  size_t copied = 0;
  for (size_t at = 0; at < text.size();) {
    if (text.size() - at >= 8 && (specialBits(load<uint64_t>(&text[at])) & utf8::kHighBits) == 0) {
      at += 8;
      continue;
    }
    const utf8::Character c = utf8::decode(text.subspan(at));
    const bool syntax = escaping == Escaping::Json && (c.value == '"' || c.value == '\\');
    if (syntax || !c.valid || actsOnTerminal(c.value)) {
      out.append(text.subspan(copied, at - copied));
      if (c.valid) appendEscape(out, c.value);
      else utf8::append(out, c.value);
      valid = valid && c.valid;
      copied = at + c.size;
    }
    at += c.size;
  }
  out.append(text.subspan(copied));
  return valid;
}

void appendBase64(Buffer& out, ByteView bytes) {
  constexpr std::string_view kDigits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  uint8_t* to = out.extend(4 * divideUp(bytes.size(), 3));
  for (size_t at = 0; at < bytes.size(); at += 3) {
    const size_t size = std::min<size_t>(bytes.size() - at, 3);
    const uint64_t group = loadBig(&bytes[at], size) << 8 * (3 - size);
    for (size_t i = 0; i < 4; ++i) *to++ = i <= size ? kDigits[group >> (18 - 6 * i) & 63] : '=';
  }
}

}  // namespace cborseek::print
