#pragma once

#include <string_view>

namespace cborseek {

// Linear in both, however they repeat themselves.
bool containsText(std::string_view text, std::string_view needle);

}  // namespace cborseek
