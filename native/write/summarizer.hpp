#pragma once

#include "read/summaries.hpp"
#include "write/block_values.hpp"
#include "write/builder.hpp"

namespace cborseek {

// Writes the summaries of some fields, block after block. The same records in the same blocks give
// the same bytes, however they were appended, which is how a summary is verified.
class Summarizer {
 public:
  // Throws for a bad path.
  explicit Summarizer(std::span<const std::string> paths);

  // Goes by the versions that a log's summaries have. No record has been added.
  void followVersions(const Snapshot& log);

  // Takes over the stored summaries of the first `kept` of a log's blocks, in their versions.
  // Returns false, and changes nothing, unless the log has intact summaries of just these fields.
  bool adopt(const Snapshot& log, std::span<const Block> blocks, size_t kept);

  // It gathers records in batches, so `resolver` is used until `catchUp` or `endBlock`.
  void add(Resolver& resolver, uint64_t record);
  void catchUp();
  void endBlock();
  // Makes the open block say nothing.
  void spoilBlock();

  // The summary of the field with this number, of the blocks that have ended, with its filters in
  // it.
  Buffer wholeSummary(size_t number) const;
  // The extensions of each field, with the block that has not ended.
  void describe(std::vector<Extension>& extensions) const;
  // The same, without that block.
  void describeSettled(std::vector<SettledExtension>& extensions) const;

 private:
  struct Field {
    // The blocks that have ended.
    Buffer packed;
    std::vector<FilterPlace> filters;
    size_t blocks = 0;
    // The number of each value that they have defined, by normal form, and the size of them all.
    std::unordered_map<std::string, uint32_t> numbers;
    size_t definedBytes = 0;
    BlockValues open;

    void define(std::string normalForm);
    // Each appends the open block, and returns the values that this has defined.
    std::vector<std::string> pack(Buffer& out, std::vector<FilterPlace>& places) const;
    std::optional<std::vector<std::string>> packTallies(Buffer& out) const;
  };

  FieldSet paths_;
  Layouts layouts_{0};
  Batch batch_{layouts_, {}};
  Vectors vectors_{batch_, paths_};
  std::vector<Field> fields_;
  bool blockOpen_ = false;
};

// Adds and ends a block of stored records. Returns whether it has just as many as it says.
template <class AnySummarizer>
bool addBlock(AnySummarizer& summarizer, Resolver& resolver, const Block& block) {
  uint64_t offset = block.bytes.begin;
  bool whole = false;
  try {
    for (uint64_t left = block.items.size(); left != 0; --left) {
      const uint64_t record = std::exchange(offset, skip(resolver.reader(), offset));
      resolver.enter(record);
      summarizer.add(resolver, record);
    }
    whole = offset == block.bytes.end;
  } catch (const Error& error) {
    if (error.code == code::kFileChanged) throw;
  }
  if (!whole) summarizer.spoilBlock();
  summarizer.endBlock();
  return whole;
}

// Reads a log's records as an index builder would have, and leaves none of them resident.
class Rereader {
 public:
  explicit Rereader(const Snapshot& log)
      : source_(log.source(), StableSource::kScan),
        resolver_(Reader(source_, log.data().end), log.definitions(), {.maxDepth = kDepthCeiling}) {
  }

  Resolver& resolver() { return resolver_; }
  Reader& reader() { return resolver_.reader(); }

 private:
  StableSource source_;
  Resolver resolver_;
};

}  // namespace cborseek
