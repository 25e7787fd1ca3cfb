#include "read/mistaken_format.hpp"

#include <algorithm>
#include <array>
#include <bitset>
#include <functional>

#include "base/error.hpp"
#include "cbor/wire/head.hpp"
#include "cbor/wire/utf8.hpp"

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

// Whether the bytes are whole CBOR text strings, of which the last `mayBeCut`.
bool areStrings(ByteView bytes, bool mayBeCut) {
  uint64_t at = 0;
  while (at < bytes.size()) {
    if (bytes[at] >> 5 != kEmptyText >> 5 || headSize(bytes[at]) > 3) return false;
    if (isShortText(bytes[at])) {
      at += 1 + bytes[at] - kEmptyText;
      continue;
    }
    std::array<uint8_t, kMaxHeadSize> padded{};
    std::copy_n(&bytes[at], std::min<uint64_t>(padded.size(), bytes.size() - at), padded.begin());
    if (headSize(bytes[at]) == 1) return false;
    const Head head = parseHead(padded.data(), at);
    at += head.size + head.argument;
  }
  return at == bytes.size() || mayBeCut;
}

// Lines with a few bytes that text should lack, such as a bell, a backspace or a letter of Latin-1.
bool areUntidyLines(ByteView bytes) {
  const std::string_view text = asText(bytes);
  if (bytes[0] >= 0x80 || areStrings(bytes, bytes.size() == kSample)) return false;
  const auto odd = static_cast<size_t>(std::ranges::count_if(text, std::not_fn(isAsciiText)));
  return text.find('\0') == std::string_view::npos && 4 * odd <= text.size() &&
         (text.ends_with('\n') || text.find("\n{\"") != std::string_view::npos);
}

// How many of the first bytes are UTF-8 with no control character that text would lack.
size_t lengthOfText(ByteView bytes) {
  const ByteView valid = bytes.first(utf8::validLength(bytes));
  const auto control = std::ranges::find_if(
      valid, [](uint8_t byte) { return byte < ' ' && !isAsciiText(static_cast<char>(byte)); });
  return static_cast<size_t>(control - valid.begin());
}

}  // namespace

std::optional<bool> startsText(ByteView start, bool hasEnded) {
  const bool isAll = hasEnded || start.size() >= kSample;
  start = start.first(std::min<size_t>(start.size(), kSample));
  const std::string_view text = asText(start);
  // The import refuses UTF-16 by name.
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff") ||
      startsJson(withoutByteOrderMark(text)))
    return true;
  const ByteView rest = start.subspan(lengthOfText(start));
  const bool endsInCharacter =
      !rest.empty() && rest[0] >= 0xc2 && rest[0] <= 0xf4 && utf8::decode(rest).size == rest.size();
  if (!rest.empty() && !(endsInCharacter && (!hasEnded || start.size() == kSample)))
    return startsPlainText(withoutByteOrderMark(text)) || areUntidyLines(start);

  // A log of strings can be all text too. A line that is one by chance is soon followed by more.
  const bool hasLine = text.find_first_of("\r\n") != std::string_view::npos;
  const bool areAllStrings = areStrings(start, start.size() == kSample);
  if (areAllStrings && !start.empty() && !hasLine) return false;
  if (areAllStrings || !hasLine) {
    if (!isAll) return {};
    // A short line is more likely from `echo`, and a short run with no line end is more likely
    // CBOR.
    return hasLine ? start.size() < kLeastProse : !areAllStrings && start.size() >= kLeastProse;
  }
  return true;
}

std::optional<std::string> adviceOnFormat(ByteView start) {
  using namespace std::string_view_literals;
  struct Format {
    std::string_view magic;
    const char* name;
    const char* converter;
    size_t offset = 0;
  };
  static constexpr std::array kFormats{
      Format{"\xfd\x37\x7a\x58\x5a\x00"sv, "xz", "xz -dc FILE"},
      Format{"PK\x03\x04", "a zip archive", "unzip -p FILE"},
      Format{"\x04\x22\x4d\x18", "LZ4", "lz4 -dc FILE"},
      Format{"BZh91AY&SY", "bzip2", "bzip2 -dc FILE"},
      Format{"PAR1\x15", "Parquet", R"(duckdb -jsonlines -c "FROM 'FILE'")"},
      Format{"ustar\0"sv, "a tar archive", "tar -xOf FILE", 257},
      Format{"ustar  \0"sv, "a tar archive", "tar -xOf FILE", 257},
  };
  for (const Format& format : kFormats) {
    if (asText(start).substr(std::min(format.offset, start.size())).starts_with(format.magic))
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
