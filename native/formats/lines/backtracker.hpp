#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace re2 {
class RE2;
class Regexp;
}  // namespace re2

namespace cborseek::lines {

// A shortcut to RE2's answer. RE2 finds more than four groups a byte at a time, which is ten times
// as slow as passing over runs of bytes. This tries the ways to match in RE2's order of preference,
// and gives up after a number of steps that is linear in the line. One per thread.
class Backtracker {
 public:
  explicit Backtracker(const re2::RE2& pattern);

  // Whether a line of ASCII matches, or nothing if RE2 must say. `groups` has room for each group
  // and group 0. One that takes no part in the match has no data.
  std::optional<bool> match(std::string_view line, std::span<std::string_view> groups);

 private:
  enum class Op : uint8_t { One, Run, Fork, Jump, Mark, AtStart, AtEnd, Accept };

  struct Step {
    Op op;
    // For `Fork`, the step to come back to. For `Jump`, the next step. For `Mark`, its slot.
    size_t target = 0;
    // The bytes that `One` or `Run` takes.
    std::array<bool, 128> takes{};
  };

  // A way to go on that is still open: `step` at each offset from `last` down to `first`. With
  // `kRestore` for a step, slot `first` gets the value `last` back.
  struct Choice {
    size_t step;
    size_t first;
    size_t last;
  };
  static constexpr size_t kRestore = SIZE_MAX;

  bool compile(re2::Regexp& node);
  bool compileAlternatives(std::span<re2::Regexp*> alternatives);
  bool compileRepeat(re2::Regexp& node);
  size_t add(Op op, size_t target = 0);
  std::optional<bool> run(std::string_view line, size_t start, size_t& budget);

  // Empty if the pattern has a part that only RE2 knows.
  std::vector<Step> steps_;
  std::vector<Choice> choices_;
  // Where each group starts and ends.
  std::vector<size_t> marks_;
};

}  // namespace cborseek::lines
