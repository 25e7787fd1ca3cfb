// Ranks the levels that loggers write.
#pragma once

#include "cbor/value/scalar.hpp"

namespace cborseek {

enum class Level : uint8_t { Trace, Debug, Info, Warn, Error, Fatal };
inline constexpr size_t kLevels = 6;

// What a number means in a field. A name such as `WARNING` means the same on every scale.
enum class Scale : uint8_t {
  // 10 is trace, and 60 is fatal. bunyan has the same numbers.
  Pino,
  // 10 is debug, and 50 is critical.
  Python,
  // From 1 to 24, with four numbers for each level.
  OpenTelemetry,
  // 7 is debug, and 0 is an emergency.
  Syslog,
  // As syslog up to 7, and otherwise as pino.
  Gelf,
  // As syslog up to 7. From 100 on, 100 is debug and 800 is an emergency.
  Google,
  // Letters in place of numbers.
  MongoDb,
  // Any value is `Info`, which Serilog's compact format does not write.
  ImpliedInfo,
};

// The text can be read up to 32 bytes past its end.
std::string_view nameOf(Level level);

// Ignores case, padding, colour codes, and a step such as that of `ERROR+2` or `WARN3`.
std::optional<Level> levelNamed(std::string_view text);
// Returns the level of a name or of a number, which may be quoted.
std::optional<Level> levelOf(const Scalar& value, Scale scale);

}  // namespace cborseek
