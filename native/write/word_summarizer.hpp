#pragma once

#include "cbor/value/fields.hpp"
#include "read/word_filters.hpp"
#include "write/builder.hpp"

namespace cborseek {

// Writes the word filters of one path, block after block. As with `Summarizer`, the same records in
// the same blocks give the same bytes.
class WordSummarizer {
 public:
  // Throws for a bad path.
  explicit WordSummarizer(const std::string& path);
  WordSummarizer(const WordSummarizer&) = delete;
  WordSummarizer& operator=(const WordSummarizer&) = delete;
  ~WordSummarizer() = default;

  // Takes over the groups of a log's `blocks` that lie in the first `kept`, and can no longer grow.
  // Returns the number of their blocks.
  uint64_t adopt(const Snapshot& log, uint64_t blocks, uint64_t kept);

  // `resolver` has entered the record.
  void add(Resolver& resolver, uint64_t record);
  void endBlock();
  void spoilBlock() { open_.emplace(Words()).unknown = true; }

  // The list of groups, then the rows; with the group that has not ended, or without it.
  void describe(std::vector<Extension>& extensions) const;
  void describeSettled(std::vector<SettledExtension>& extensions) const;

 private:
  struct Words {
    std::vector<uint64_t> hashes;
    bool unknown = false;
    bool numbered = false;

    void dropRepeats();
  };

  void addText(ByteView text);
  static void pack(std::span<const Words> blocks, Buffer& groups, Buffer& rows);

  FieldSet path_;
  FieldReader reader_;
  Buffer groups_;
  Buffer rows_;
  // The blocks of the group that has not ended, and their words in all.
  std::vector<Words> ended_;
  size_t endedWords_ = 0;
  std::optional<Words> open_;
  // Words that the open block has lately had, by their low bits. Most words recur.
  std::array<uint64_t, 1024> recent_{};
  Buffer scratch_;
};

}  // namespace cborseek
