#pragma once

#include <deque>

#include "write/summarizer.hpp"
#include "write/word_summarizer.hpp"

namespace cborseek {

// The paths whose values, and whose words, are to be summarized.
struct Summarized {
  std::vector<std::string> fields;
  std::vector<std::string> words;
};

// Cuts the items that an index builder is fed into blocks, and keeps a checksum of each, and the
// summaries of `paths`.
class BlockObserver final : public ItemObserver {
 public:
  // The first item will stand at `begin`.
  BlockObserver(const Summarized& paths, uint64_t begin)
      : open_{{0, 0}, {begin, begin}},
        summarizer_(paths.fields),
        words_(paths.words.begin(), paths.words.end()) {}
  // Goes on after a log's item that ends at `end`. It rereads only the last block, unless the frame
  // lacks what is asked for.
  BlockObserver(const Summarized& paths, const Snapshot& log, uint64_t end);

  void observe(Resolver& resolver, Span item) override;
  void catchUp() override { summarizer_.catchUp(); }
  void describe(std::vector<Extension>& extensions) const override;
  void describeSettled(std::vector<SettledExtension>& extensions) const override;

 private:
  void keep(const Snapshot& log, std::span<const Block> stored, Resolver& resolver);

  // The blocks that have ended.
  Buffer packed_;
  Block open_;
  Checksum checksum_;
  Summarizer summarizer_;
  std::deque<WordSummarizer> words_;
};

}  // namespace cborseek
