#include "formats/json/encoding.hpp"

#include "base/error.hpp"

namespace cborseek::json {

void refuseOtherEncodings(std::string_view magic, bool mayBeCut) {
  if (magic == "\xff\xfe" || magic == "\xfe\xff" || (magic[0] == 0) != (magic[1] == 0)) {
    const bool big = magic[0] == 0;
    const std::string name = big ? "UTF-16BE" : magic[1] == 0 ? "UTF-16LE" : "UTF-16";
    throw Error(code::kInvalidUtf8, "the input looks like UTF-16, not UTF-8; `iconv -f " + name +
                                        " -t UTF-8` converts it");
  }
  if (magic == "\x1f\x8b" || magic == "\x28\xb5")
    throw Error(code::kBadJson, "this is gzip or zstd, not JSON; decompress it first");
  if ((static_cast<uint8_t>(magic[0]) & 0xc0) == 0x80 && !mayBeCut)
    throw Error(code::kInvalidUtf8, "this is not UTF-8 text; it may be CBOR already");
}

}  // namespace cborseek::json
