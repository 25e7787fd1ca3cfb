#include "formats/lines/line_converter.hpp"

#include <algorithm>

#include "formats/json/text_record.hpp"

namespace cborseek::lines {

LineConverter::LineConverter(const Options& options)
    : options_(options), splitter_(options.maxItemBytes) {
  if (options.badLines == BadLines::KeepAsText) tally_.keptAsText = 0;
}

void LineConverter::end() {
  takeAll(splitter_.end());
  finish(false);
}

void LineConverter::cut() {
  const bool endsWithinLine = splitter_.isWithinLine();
  const std::span<const Line> lines = splitter_.end();
  const size_t whole = lines.size() - (endsWithinLine && !lines.empty() ? 1 : 0);
  takeAll(lines.first(whole));
  closeRecord();
  if (whole < lines.size() && options_.badLines == BadLines::KeepAsText) {
    keepAsText(lines.back().text);
  } else if (whole < lines.size()) {
    ++tally_.skipped;
    noteProblem("the input was stopped inside a line");
  }
  finish(true);
}

void LineConverter::pause() {
  if (!splitter_.isWithinLine()) closeRecord();
}

void LineConverter::takeAll(std::span<const Line> lines) {
  while (!lines.empty()) {
    const auto odd = std::ranges::find_if(
        lines, [](const Line& line) { return line.part != Line::Part::Whole; });
    take({lines.begin(), odd});
    if (odd == lines.end()) return;
    closeRecord();
    if (odd->part == Line::Part::TooLong) reject({}, tooLarge(odd->number));
    else if (options_.badLines == BadLines::KeepAsText)
      json::appendTextRecord(addRecords(), asBytes(odd->text), options_.isLive);
    lines = {odd + 1, lines.end()};
  }
}

void LineConverter::keepAsText(std::string_view text) {
  tally_.keptAsText = tally_.keptAsText.value_or(0) + 1;
  for (ByteView rest = asBytes(text); !rest.empty();) {
    const ByteView first = json::firstText(rest);
    json::appendTextRecord(addRecords(), first, options_.isLive);
    rest = rest.subspan(first.size());
  }
}

void LineConverter::reject(std::string_view text, const Error& error) {
  if (options_.badLines == BadLines::Refuse) throw Error(error);
  if (options_.badLines == BadLines::KeepAsText) return keepAsText(text);
  ++tally_.skipped;
  noteProblem(error.what());
}

Error LineConverter::tooLarge(uint64_t line) const {
  return Error(code::kLimit, "line " + std::to_string(line) +
                                 ": the record's size exceeds the limit of " +
                                 std::to_string(options_.maxItemBytes) + " (maxItemBytes)")
      .about("maxItemBytes");
}

}  // namespace cborseek::lines
