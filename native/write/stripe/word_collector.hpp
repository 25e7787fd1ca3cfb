#pragma once

#include "cbor/value/fields.hpp"
#include "index/stripe/rows.hpp"

namespace cborseek {

// Gathers the words within one field, block by block, for a stripe's filters.
class WordCollector {
 public:
  // The hashes of one block's words, each once. Nothing if a filter must pass everything.
  using Words = std::optional<std::vector<uint64_t>>;

  // Takes a field of the record that `reader` is at.
  void add(FieldReader& reader, size_t field);
  void spoilBlock() { open_.reset(); }
  const Words& endBlock();

  FilterRows filters() const;

 private:
  void addText(ByteView text);
  void addWord(uint64_t hash);

  std::vector<Words> blocks_;
  Words open_ = std::vector<uint64_t>();
  // Most words repeat at once, and this keeps them from the list.
  std::vector<uint64_t> recent_ = std::vector<uint64_t>(size_t{1} << 12);
  Buffer scratch_;
};

}  // namespace cborseek
