#pragma once

#include <functional>

#include "base/thread_team.hpp"
#include "formats/lines/format.hpp"
#include "formats/lines/line_converter.hpp"

namespace cborseek::lines {

// Converts a log in which each entry starts with a line of some format. The lines after that which
// are not of the format, such as a stack trace, are added to the entry's message.
class EntryConverter final : public LineConverter {
 public:
  using MakeFormat = std::function<std::unique_ptr<Format>()>;

  // The workers read a chunk's lines side by side.
  EntryConverter(MakeFormat makeFormat, const Options& options, Workers workers);

 private:
  // Some lines that one thread has read.
  struct Slice {
    std::unique_ptr<Format> format;
    Buffer records;
    // Where each line's record ends. A line that is not of the format has an empty one.
    std::vector<size_t> ends;
    uint64_t replaced = 0;

    void read(std::span<const Line> lines);
    void readOne(std::string_view line);
  };

  void take(std::span<const Line> lines) override;
  void closeRecord() override;

  std::span<const Line> withoutZeros(std::span<const Line> lines);
  void assemble(std::span<const Line> lines, const Slice& slice);
  void continueRecord(const Line& line);

  MakeFormat makeFormat_;
  Workers workers_;
  std::vector<Slice> slices_;
  std::vector<Line> mended_;
  // The last record, and the lines that are to be added to it, each after a line feed.
  Buffer open_;
  Buffer more_;
  // Blank lines count only if more of the record follows them.
  uint64_t blankLines_ = 0;
};

}  // namespace cborseek::lines
