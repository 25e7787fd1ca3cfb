#include "base/error.hpp"

namespace cborseek {

void fail(Code code, const char* cause, uint64_t offset) { throw Error(code, cause, offset); }

void failLimit(const char* what, const char* option, uint64_t limit, uint64_t offset) {
  throw Error(
      code::kLimit,
      std::string(what) + " exceeds the limit of " + std::to_string(limit) + " (" + option + ")",
      offset)
      .about(option);
}

}  // namespace cborseek
