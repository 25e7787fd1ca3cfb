#pragma once

#include "base/limits.hpp"
#include "formats/json/array_probe.hpp"
#include "formats/json/item_builder.hpp"
#include "formats/json/line_dropper.hpp"
#include "formats/json/prefix.hpp"
#include "formats/json/selector.hpp"
#include "formats/json/text_converter.hpp"

namespace cborseek::json {

// Which values of the input are its records.
enum class Layout : uint8_t {
  // The elements of an array that is the only value, or else as `Values`.
  Detect,
  // Each top-level value.
  Values,
  // Each top-level value, none of which may span lines.
  Lines,
  // The elements of the arrays that `Options::steps` leads to, in each top-level value.
  Items,
  // The only value.
  Document,
  // As `Detect`, but an array on one line is a record.
  DetectSpread,
};

struct Options {
  Layout layout = Layout::Detect;
  std::vector<std::string> steps;
  // Within an array it can only skip elements that start a line, and a last one that is cut.
  BadLines badLines = BadLines::Refuse;
  // Whether lines come as they are written, so that one that is kept as text gets the present time.
  bool isLive = false;
  uint32_t maxDepth = Limits{}.maxDepth;
  // The maximum size of one record's JSON text.
  uint64_t maxItemBytes = Limits{}.maxItemBytes;
  // Whether a last top-level value that the input ends in is skipped, also if bad lines are
  // refused.
  bool skipsUnfinished = false;
};

// Converts JSON, which may stand behind a `Prefix` on each line.
class Converter final : public TextConverter {
 public:
  explicit Converter(Options options);

  void push(ByteView chunk) override;
  void end() override;
  void cut() override;
  void pause() override;
  Tally tally() const override;

 private:
  // Whether bad lines become text records. If not, they are skipped or refused.
  bool keepsText() const { return options_.badLines == BadLines::KeepAsText && byValue(); }
  void refuseOtherFormats(ByteView chunk);
  uint64_t firstNeededByte() const;
  void adopt(Layout layout);
  void run();
  void parse();
  bool passPrefix();
  bool startsElement(Token token, Role role, size_t depth);
  void beginValue(Token token);
  void build(Token token, Role role);
  void endRecord();
  void endLine();
  void endInput();
  void checkSize(uint64_t end) const;
  void release();
  void skip(const Error& error);
  bool canSkipElement(const Error& error) const;
  bool passBadLines();
  void keepText(bool lineEnded);
  void addText(ByteView text);
  uint64_t textStart(const Position& token) const;
  Error located(const Error& error) const;
  bool byValue() const { return layout_ == Layout::Values || layout_ == Layout::Lines; }
  bool passesBadLines() const { return options_.badLines != BadLines::Refuse && byValue(); }

  Options options_;
  Layout layout_ = Layout::Detect;
  // The containers around a record.
  size_t recordDepth_ = 0;

  Lexer lexer_;
  ArrayProbe probe_;
  Grammar grammar_;
  Selector selector_;
  ItemBuilder builder_;
  LineDropper dropper_;

  // The first two bytes of the input.
  std::string magic_;
  bool sawValue_ = false;
  // Where the record that is being built starts.
  std::optional<Position> record_;
  // The values of a line stand or fall together, so that `404 not found` yields no record. This is
  // where those start that the builder still holds.
  std::optional<Position> pending_;
  uint64_t pendingCount_ = 0;
  bool pendingAreObjects_ = false;
  // The line of the last token before the record, but for punctuation.
  uint64_t lineBefore_ = 0;
  // Where the last record that was built ends, and the last that was released.
  uint64_t builtEnd_ = 0;
  uint64_t releasedEnd_ = 0;
  // Where the part of a bad line starts that has yet to become a text record.
  std::optional<uint64_t> text_;
  // The prefix of the line that is being read.
  std::optional<Prefix> prefix_;
  // Whether any record had a prefix. If so, lines of text are assumed to have one too.
  bool sawPrefix_ = false;
  bool isCut_ = false;
  // The top-level values in which `Options::steps` led nowhere.
  uint64_t misses_ = 0;
  Buffer scratch_;
};

}  // namespace cborseek::json
