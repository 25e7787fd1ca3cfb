#pragma once

#include "tools/repair/prober.hpp"

namespace cborseek::repair {

// Guesses where records start again after damage. Linear in the bytes that it passes.
class Guesser {
 public:
  Guesser(const Subject& log, Progress& progress) : log_(log), progress_(progress) {}

  // Takes the record at `offset` as an example of how records start.
  void remember(uint64_t offset) { example_ = offset; }

  // The first offset in `within` that a few items of the records' types follow.
  std::optional<uint64_t> find(Span within, RecordTypes types);

 private:
  // The items from an offset on, as far as they were tried.
  struct Chain {
    uint64_t second;
    bool endsAfterFirst;
  };

  std::optional<uint64_t> findReadable(Span within, RecordTypes types);
  std::optional<Chain> chainAt(Reader& in, uint64_t offset, RecordTypes types);
  std::optional<uint64_t> tryToSkip(Reader& in, uint64_t offset);

  static constexpr uint64_t kFirstCredit = uint64_t{256} << 20;

  const Subject& log_;
  Progress& progress_;
  // The example record's offset. The record is read only when a guess is needed.
  std::optional<uint64_t> example_;
  std::optional<std::string> usualOpening_;
  // How many bytes tries may still read. A false head can claim the rest of the file.
  uint64_t credit_ = kFirstCredit;
};

}  // namespace cborseek::repair
