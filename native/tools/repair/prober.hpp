#pragma once

#include "tools/repair/content_checker.hpp"

namespace cborseek::repair {

// A boundary between two records: the position and the offset of the second.
struct Mark {
  uint64_t position;
  uint64_t offset;

  bool operator==(const Mark&) const = default;
};

// A well-formed item that is not a record to keep.
struct Flaw {
  Mark start;
  uint64_t end;
  // Nothing for the frame of a joined file.
  std::optional<Error> cause;
};

// What reading on from a boundary found.
struct Stretch {
  // The boundary after the last well-formed item.
  Mark end;
  // The start of the last well-formed item.
  Mark last;
  // The first item that may be wrong, if the stretch turns out to be damaged.
  std::optional<Mark> doubt;
  std::vector<Flaw> flaws;
  // The error that stopped the read at `end`.
  std::optional<Error> damage;
  // Whether part of the stretch looks like noise, so that a matching count would be luck.
  bool garbled = false;

  bool reaches(Mark to) const { return end == to && !garbled; }
};

// The major types that a log's records have. Reading from a wrong offset mostly gives well-formed
// items, but soon one that is a key or a value, and so of another type than the records.
class RecordTypes {
 public:
  // The type of the item at `offset`, as a set of one. A dictionary's record is a map.
  static RecordTypes at(Reader& in, uint64_t offset);
  static RecordTypes containers() { return RecordTypes(bitOf(Kind::Array) | bitOf(Kind::Map)); }

  RecordTypes() = default;

  bool operator==(const RecordTypes&) const = default;
  bool empty() const { return bits_ == 0; }
  bool has(RecordTypes type) const { return (bits_ & type.bits_) != 0; }
  bool onlyMaps() const { return bits_ == bitOf(Kind::Map); }
  void add(RecordTypes type) { bits_ |= type.bits_; }

 private:
  explicit RecordTypes(unsigned bits) : bits_(bits) {}
  static constexpr unsigned bitOf(Kind kind) { return 1U << static_cast<unsigned>(kind); }

  unsigned bits_ = 0;
};

// Reads stretches of a log, and learns what its records look like.
class Prober {
 public:
  Prober(const Subject& log, const Source& source, ContentChecker& content)
      : log_(log), source_(source), content_(content) {}

  // Up to a boundary that the index gives. It stops early once the items cannot be those listed.
  Stretch readTo(Mark from, Mark to);
  // Some items before `end`, with no index to go by. If `from` is a guess, a strange item is
  // damage.
  Stretch readSome(Mark from, uint64_t end, bool guessed);

  // How many well-formed items fill `bytes`, if they do, and if they look like records.
  std::optional<uint64_t> countRecords(Span bytes) const;
  // Whether the index is right about these two boundaries. Their content is not checked.
  bool holds(Mark from, Mark to);

  // Where the records end that are still certain, in a stretch that met damage.
  Mark firmEnd(const Stretch& stretch, Mark from) const;

  // The boundary at `position`, which `readTo` has passed on its way from `from`.
  Mark markAt(Mark from, uint64_t position) const;

  RecordTypes types() const { return types_; }

 private:
  class Reading;

  bool vouchesForBoundary(uint64_t offset) const;

  const Subject& log_;
  const Source& source_;
  ContentChecker& content_;
  Suspects suspects_;
  RecordTypes types_;
};

}  // namespace cborseek::repair
