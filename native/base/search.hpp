#pragma once

#include <string_view>

namespace cborseek {

// Takes time linear in the lengths of `text` and `needle`, even for repetitive input.
bool containsText(std::string_view text, std::string_view needle);

}  // namespace cborseek
