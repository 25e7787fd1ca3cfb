// The converters of lines: their output is well-formed, and the same however the input is cut into
// chunks. The shortcut for patterns finds the groups that RE2 does.
#include <re2/re2.h>

#include <cstdlib>

#include "cbor/wire/utf8.hpp"
#include "conversion.hpp"
#include "formats/lines/containers.hpp"
#include "formats/lines/entries.hpp"
#include "formats/lines/logfmt.hpp"
#include "formats/lines/pattern_format.hpp"

namespace cborseek::fuzz {
namespace {

using namespace lines;

constexpr unsigned kKinds = 4;

// The patterns of the built-in formats are in the facade, so this one uses each type of field.
std::unique_ptr<Format> patternFormat(const std::shared_ptr<const Calendar>& calendar) {
  static const auto patterns = std::make_shared<const Patterns>(
      std::vector<std::string>{
          R"(^(?:<(?P<priority>\d*)>)?(?P<time>[^|]*)\|(?P<at>[^|]*)\|(?P<n>\d*) ?(?P<msg>.*))"},
      std::map<std::string, FieldType>{
          {"priority", FieldType::Priority}, {"at", FieldType::Time}, {"n", FieldType::Count}});
  return std::make_unique<PatternFormat>(patterns, calendar);
}

Conversion convertLines(uint8_t settings, ByteView text, size_t chunk) {
  const unsigned kind = settings % kKinds;
  const Options options{.badLines = static_cast<BadLines>((settings >> 2 & 3) % 3),
                        .maxDepth = 8,
                        .maxItemBytes = 256};
  const bool isCut = (settings & 16) != 0;
  if (kind < 2) {
    ContainerConverter converter(static_cast<Runtime>(kind), options, false);
    return convert(converter, text, chunk, isCut);
  }
  const auto calendar = std::make_shared<const Calendar>(
      TimeRules({}, {{INT32_MIN, 3600}, {INT32_MAX, 0}}), 1'700'000'000);
  EntryConverter converter(
      [&] { return kind == 2 ? std::make_unique<Logfmt>(calendar) : patternFormat(calendar); },
      options, {std::make_shared<Job>(), 1});
  return convert(converter, text, chunk, isCut);
}

// The first line is a pattern, and the rest is the text.
void compareWithRe2(std::string_view input) {
  constexpr size_t kLongestPattern = 100;
  const size_t end = input.find('\n');
  if (end > kLongestPattern || !utf8::isAscii(asBytes(input))) return;
  RE2::Options options(RE2::Quiet);
  options.set_max_mem(1 << 16);
  const RE2 pattern(std::string(input.substr(0, end)), options);
  if (!pattern.ok()) return;
  const std::string_view line = input.substr(end + 1);
  const int count = pattern.NumberOfCapturingGroups() + 1;
  std::vector<std::string_view> groups(static_cast<size_t>(count));
  const std::optional<bool> matches = Backtracker(pattern).match(line, groups);
  if (!matches) return;
  std::vector<re2::StringPiece> expected(groups.size());
  if (*matches != pattern.Match(line, 0, line.size(), RE2::UNANCHORED, expected.data(), count))
    std::abort();
  for (size_t k = 1; *matches && k < groups.size(); ++k) {
    if (groups[k].data() != expected[k].data() || groups[k].size() != expected[k].size())
      std::abort();
  }
}

}  // namespace
}  // namespace cborseek::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace cborseek::fuzz;
  if (size == 0) return 0;
  const cborseek::ByteView text(data + 1, size - 1);
  if (convertLines(data[0], text, 1 + (data[0] >> 5)) != convertLines(data[0], text, size))
    std::abort();
  compareWithRe2(cborseek::asText(text));
  return 0;
}
