#pragma once

#include "base/error.hpp"
#include "base/limits.hpp"
#include "formats/json/text_converter.hpp"
#include "formats/lines/line_splitter.hpp"

namespace cborseek::lines {

using json::BadLines;

struct Options {
  BadLines badLines = BadLines::Refuse;
  // Whether lines come as they are written, so that one that is kept as text gets the present time.
  bool isLive = false;
  uint32_t maxDepth = Limits{}.maxDepth;
  // The maximum size of a line, and of all the lines of one record.
  uint64_t maxItemBytes = Limits{}.maxItemBytes;
};

// What all formats of lines share: the splitting, the limit, and the fate of a bad line.
class LineConverter : public json::TextConverter {
 public:
  explicit LineConverter(const Options& options);

  void push(ByteView chunk) final { takeAll(splitter_.push(chunk)); }
  void end() final;
  void cut() final;
  void pause() final;
  json::Tally tally() const final { return tally_; }

 protected:
  // Takes whole lines that follow one another.
  virtual void take(std::span<const Line> lines) = 0;
  // Releases the record that a later line could still have added to.
  virtual void closeRecord() {}
  // Releases all that is held at the end of the input.
  virtual void finish(bool /*isCut*/) { closeRecord(); }

  const Options& options() const { return options_; }
  json::Tally& counts() { return tally_; }
  void keepAsText(std::string_view text);
  // Throws `error`, skips the text or keeps it, as the options say.
  void reject(std::string_view text, const Error& error);
  Error tooLarge(uint64_t line) const;

 private:
  void takeAll(std::span<const Line> lines);

  Options options_;
  LineSplitter splitter_;
  json::Tally tally_;
};

}  // namespace cborseek::lines
