#include "read/mistaken_format.hpp"

#include <algorithm>
#include <array>
#include <bitset>

#include "base/error.hpp"

namespace cborseek {
namespace {

constexpr uint64_t kSample = 1024;
constexpr std::string_view kJsonSpace = " \t\r\n";
constexpr size_t kLeastProse = 32;

std::string_view withoutByteOrderMark(std::string_view text) {
  return text.starts_with("\xef\xbb\xbf") ? text.substr(3) : text;
}

// As CBOR, `{` and `[` start a string with an 8-byte length, whose first byte is zero in any real
// file.
bool startsJson(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kJsonSpace), text.size()));
  if (text.size() < 2 || (text[0] != '{' && text[0] != '[')) return false;
  return (text[1] >= ' ' && text[1] <= '~') || kJsonSpace.find(text[1]) != std::string_view::npos;
}

bool isAsciiText(char c) {
  return (c >= ' ' && c <= '~') || c == '\t' || c == '\r' || c == '\n' || c == '\x1b';
}

// Most lines of ASCII are well-formed CBOR, and a log of strings can be lines of ASCII. But text
// reads as a jumble of numbers, bytes and strings, or has a head that no file could.
bool startsPlainText(std::string_view text) {
  text = {text.begin(), std::find_if_not(text.begin(), text.end(), isAsciiText)};
  if (text.size() < kLeastProse || text.find('\n') == std::string_view::npos) return false;

  std::bitset<4> majorTypes;
  for (uint64_t at = 0; at < text.size() && majorTypes.count() < 3;) {
    const auto head = static_cast<uint8_t>(text[at++]);
    const unsigned major = head >> 5U;
    const unsigned info = head & 31U;
    const bool isString = major >= 2;
    if (head == 0x5f) return false;  // Bytes in chunks.
    if (info > 27 || (isString && info == 27)) return true;
    majorTypes.set(major);

    const std::string_view digits = text.substr(at, info < 24 ? 0 : size_t{1} << (info - 24));
    uint64_t argument = info < 24 ? info : 0;
    for (const char digit : digits) argument = (argument << 8U) | static_cast<uint8_t>(digit);
    at += digits.size() + (isString ? argument : 0);
  }
  return majorTypes.count() >= 3;
}

}  // namespace

std::optional<std::string> adviceOnFormat(ByteView start) {
  using namespace std::string_view_literals;
  struct Format {
    std::string_view magic;
    const char* name;
    const char* converter;
  };
  static constexpr std::array kFormats{
      Format{"\xfd\x37\x7a\x58\x5a\x00"sv, "xz", "xz -dc FILE"},
      Format{"PK\x03\x04", "a zip archive", "unzip -p FILE"},
      Format{"\x04\x22\x4d\x18", "LZ4", "lz4 -dc FILE"},
      Format{"BZh91AY&SY", "bzip2", "bzip2 -dc FILE"},
      Format{"PAR1\x15", "Parquet", R"(duckdb -jsonlines -c "FROM 'FILE'")"},
  };
  for (const Format& format : kFormats) {
    if (asText(start).starts_with(format.magic))
      return std::string("this is ") + format.name + "; `" + format.converter +
             " | cborseek import - LOG` converts it";
  }
  return {};
}

void refuseMistakenFormat(Reader& in, uint64_t begin) {
  const std::string_view start = asText(in.read(begin, std::min(kSample, in.end() - begin)));
  if (start.starts_with("\x1f\x8b")) {
    throw Error(code::kNotCbor,
                "this is gzip, not CBOR; decompress it, or use `cborseek import` if it holds JSON");
  }
  if (const std::optional<std::string> advice = adviceOnFormat(asBytes(start)))
    throw Error(code::kNotCbor, *advice);
  if (start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff")) {
    throw Error(code::kNotCbor, "this is UTF-16 text, not CBOR");
  }
  const std::string_view text = withoutByteOrderMark(start);
  if (startsJson(text))
    throw Error(code::kNotCbor, "this is JSON, not CBOR; `cborseek import` converts it");
  if (startsPlainText(text)) {
    throw Error(code::kNotCbor,
                "this is plain text, not CBOR; `cborseek import` converts lines of JSON");
  }
}

}  // namespace cborseek
