#pragma once

#include <optional>

#include "cbor/resolve/key.hpp"

namespace cborseek {

// The key sets that cbor-x's record tags define. Unlike references they carry over between items,
// so an id means what its latest definition before that place says.
class Dictionary {
 public:
  struct Meaning {
    std::shared_ptr<const KeyList> keys;
    // The offsets at which the id is known to mean `keys`.
    Span valid;
  };

  explicit Dictionary(uint64_t begin = 0) : scanned_(begin) {}

  // Takes in the definitions that start before `end`. Linear in the heads not yet scanned.
  void scanTo(Reader& in, uint64_t end);
  // Adds the definitions of one tag, for a caller that finds the tags itself, in order.
  void takeDefinitions(Reader& in, uint64_t offset, const Head& tag);
  // Moves past bytes that are known to hold no definition.
  void skipTo(uint64_t end) { scanned_ = std::max(scanned_, end); }
  uint64_t scanned() const { return scanned_; }

  // Whether the bytes scanned so far define nothing.
  bool empty() const { return history_.empty(); }
  std::optional<Meaning> find(uint64_t id, uint64_t at) const;

  // Drops meanings that ended before `offset`, for a reader that never looks back.
  void forgetHistoryBefore(uint64_t offset);

  // Forgets the definitions from `lost.begin` on, and takes those before `lost.end` that it then
  // lacks from `stated`. Where ids have been changing their meaning, it forgets them all.
  void bridge(Span lost, const Dictionary& stated);

  // `[id, offset, keys]` for each id, as a CBOR sequence. Nothing if an id has changed its meaning,
  // since such a table grows with the file.
  std::optional<Buffer> pack() const;
  // Inverts `pack`, for data that ends at `end` and whose offsets count from `origin`. Throws if
  // the bytes are not such a table.
  static Dictionary unpack(ByteView packed, uint64_t end, uint64_t origin = 0);

 private:
  struct Definition {
    uint64_t offset;
    std::shared_ptr<const KeyList> keys;
  };

  uint64_t define(Reader& in, uint64_t id, uint64_t keysAt, uint64_t offset);

  // By id, counted from the first. Empty until there is a definition.
  std::vector<std::vector<Definition>> history_;
  uint64_t scanned_;
  bool redefined_ = false;
  size_t superseded_ = 0;
};

// Whether the content of tag 105 is a record definition, and not another use of that number.
bool isRecordDefinition(Reader& in, uint64_t content);

[[noreturn]] void failBundledStrings(uint64_t offset);

}  // namespace cborseek
