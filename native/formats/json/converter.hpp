#pragma once

#include "base/limits.hpp"
#include "formats/json/array_probe.hpp"
#include "formats/json/item_builder.hpp"
#include "formats/json/line_dropper.hpp"
#include "formats/json/selector.hpp"

namespace cborseek::json {

// Which values of the input are its records. Mirrors `Native.JsonLayout`.
enum class Layout : uint8_t {
  // The elements of an array that is the only value, or else as `Values`.
  Detect,
  // Each top-level value.
  Values,
  // The same, and none spans lines.
  Lines,
  // The elements of the array that `Options::steps` leads to, in each top-level value.
  Items,
  // The only value.
  Document,
};

// What becomes of a line that cannot be converted. Mirrors `Native.JsonBadLines`.
enum class BadLines : uint8_t { Refuse, Skip, KeepAsText };

struct Options {
  Layout layout = Layout::Detect;
  std::vector<std::string> steps;
  // Within an array it can only skip elements that start a line, and a last one that is cut.
  BadLines badLines = BadLines::Refuse;
  // Whether lines come as they are written, so that one that is kept as text gets the present time.
  bool isLive = false;
  uint32_t maxDepth = Limits{}.maxDepth;
  // Of one record's JSON text.
  uint64_t maxItemBytes = Limits{}.maxItemBytes;
};

// Turns JSON text into a CBOR sequence. It holds one chunk and one record, takes linear time, and
// gives the same records however the chunks fall. Once it has thrown, only `takeReady` is of use.
class Converter {
 public:
  static constexpr size_t kMaxProblems = 10;

  explicit Converter(Options options);

  void push(ByteView chunk);
  void end();
  // Ends input that was cut off on purpose. A partial record is skipped or kept as text.
  void cut();

  // Gives `use` the bytes and the number of the records that are ready, and forgets them.
  template <class Use>
  void takeReady(Use use) {
    use(ready_.view(), std::exchange(readyCount_, 0));
    ready_.clear();
  }

  uint64_t badLineCount() const { return dropper_.dropped(); }
  // Whether those have become text records. If not, they were skipped.
  bool keepsText() const { return options_.badLines == BadLines::KeepAsText && byValue(); }
  // What was wrong with the first that were skipped.
  const std::vector<std::string>& problems() const { return problems_; }

 private:
  void refuseOtherFormats(ByteView chunk);
  uint64_t firstNeededByte() const;
  void adopt(Layout layout);
  void run();
  void parse();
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
  Buffer ready_;
  uint64_t readyCount_ = 0;
  std::vector<std::string> problems_;
};

}  // namespace cborseek::json
