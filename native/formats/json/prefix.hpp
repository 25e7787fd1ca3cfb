// What `docker compose logs` and `kubectl logs` put before each line of a container's.
#pragma once

#include <optional>

#include "base/buffer.hpp"

namespace cborseek::json {

struct Prefix {
  // A prefix is found within so many bytes, or not at all.
  static constexpr size_t kReach = 1024;

  // `web-1  | ` or `[pod/api-7d9/app] `, an RFC 3339 time and a space, or both. `text` starts a
  // line.
  static std::optional<Prefix> read(std::string_view text);

  // A map of the fields `prefix` and `time`, as far as it has them.
  Buffer fields;
  size_t size = 0;
  // Whether no prose would start so.
  bool isUnmistakable = false;
};

}  // namespace cborseek::json
