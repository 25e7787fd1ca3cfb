#pragma once

#include <string_view>

namespace cborseek::json {

inline constexpr std::string_view kByteOrderMarkBytes = "\xef\xbb\xbf";

// Throws if the first two bytes of the input show that it is not text in UTF-8. Text that
// `mayBeCut` can start inside a character, and so as CBOR's arrays and maps do.
void refuseOtherEncodings(std::string_view magic, bool mayBeCut);

}  // namespace cborseek::json
