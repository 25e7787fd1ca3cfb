#pragma once

#include <cstdint>
#include <exception>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

namespace cborseek {

// A stable error code. `ErrorCode` in lib/core/errors.ts says what each one means.
struct Code {
  const char* name;

  bool operator==(const Code& other) const { return std::string_view(name) == other.name; }
};

namespace code {
inline constexpr Code kAborted{"ABORT_ERR"};
inline constexpr Code kBadCompression{"ERR_BAD_COMPRESSION"};
inline constexpr Code kBadIndex{"ERR_BAD_INDEX"};
inline constexpr Code kBadJson{"ERR_BAD_JSON"};
inline constexpr Code kBadPatch{"ERR_BAD_PATCH"};
inline constexpr Code kBadStringref{"ERR_BAD_STRINGREF"};
inline constexpr Code kBadTagContent{"ERR_BAD_TAG_CONTENT"};
inline constexpr Code kClosed{"ERR_CLOSED"};
inline constexpr Code kDamaged{"ERR_DAMAGED"};
inline constexpr Code kDuplicateKey{"ERR_DUPLICATE_KEY"};
inline constexpr Code kExpired{"ERR_EXPIRED"};
inline constexpr Code kFileChanged{"ERR_FILE_CHANGED"};
inline constexpr Code kInvalidArgument{"ERR_INVALID_ARGUMENT"};
inline constexpr Code kInvalidUtf8{"ERR_INVALID_UTF8"};
inline constexpr Code kLimit{"ERR_LIMIT"};
inline constexpr Code kMalformed{"ERR_MALFORMED"};
inline constexpr Code kNotCbor{"ERR_NOT_CBOR"};
inline constexpr Code kNotPokeable{"ERR_NOT_POKEABLE"};
inline constexpr Code kPathAbsent{"ERR_PATH_ABSENT"};
inline constexpr Code kTestFailed{"ERR_TEST_FAILED"};
inline constexpr Code kTrailingData{"ERR_TRAILING_DATA"};
inline constexpr Code kTruncated{"ERR_TRUNCATED"};
inline constexpr Code kUnknownName{"ERR_UNKNOWN_NAME"};
inline constexpr Code kUnsupported{"ERR_UNSUPPORTED"};
inline constexpr Code kWrongType{"ERR_WRONG_TYPE"};
}  // namespace code

// Bad input or a refused operation. Failures of the OS are `std::system_error`.
// The message gives the cause alone; the facade appends the place.
class Error : public std::runtime_error {
 public:
  Error(Code kind, const std::string& cause, std::optional<uint64_t> at = {})
      : std::runtime_error(cause), code(kind), offset(at) {}

  // `name` is the option that the cause or the remedy names. Both must be literals.
  Error&& about(const char* name, const char* advice = nullptr) && {
    option = name;
    remedy = advice;
    return std::move(*this);
  }

  // Whether a source refused to return damaged bytes. The bytes around them may be intact.
  bool hidesBytes() const { return code == code::kBadCompression || code == code::kDamaged; }

  Code code;
  std::optional<uint64_t> offset;
  std::optional<uint64_t> item;
  const char* option = nullptr;
  const char* remedy = nullptr;
};

// A failure in one of the several files that a call reads.
struct FailureInFile : std::exception {
  FailureInFile(std::string name, std::exception_ptr thrown) : file(std::move(name)) {
    cause = std::move(thrown);
  }

  std::string file;
  std::exception_ptr cause;
};

// Out of line, so that a check costs a hot loop one branch and no string code.
[[noreturn]] void fail(Code code, const char* cause, uint64_t offset);
[[noreturn]] void failLimit(const char* what, const char* option, uint64_t limit, uint64_t offset);

}  // namespace cborseek
