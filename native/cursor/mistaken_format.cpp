#include "cursor/mistaken_format.hpp"

#include "base/error.hpp"

namespace cborseek {
namespace {

constexpr uint64_t kSample = 256;
constexpr std::string_view kJsonSpace = " \t\r\n";

// As CBOR, `{` and `[` start a string with an 8-byte length, whose first byte is zero in any real
// file.
bool startsJson(std::string_view text) {
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  text.remove_prefix(std::min(text.find_first_not_of(kJsonSpace), text.size()));
  if (text.size() < 2 || (text[0] != '{' && text[0] != '[')) return false;
  return (text[1] >= ' ' && text[1] <= '~') || kJsonSpace.find(text[1]) != std::string_view::npos;
}

}  // namespace

void refuseMistakenFormat(Reader& in, uint64_t begin) {
  const std::string_view start = asText(in.read(begin, std::min(kSample, in.end() - begin)));
  if (start.starts_with("\x1f\x8b")) {
    throw Error(code::kNotCbor,
                "this is gzip, not CBOR; decompress it, or use `cborseek import` if it holds JSON");
  }
  if (start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff")) {
    throw Error(code::kNotCbor, "this is UTF-16 text, not CBOR");
  }
  if (startsJson(start))
    throw Error(code::kNotCbor, "this is JSON, not CBOR; `cborseek import` converts it");
}

}  // namespace cborseek
