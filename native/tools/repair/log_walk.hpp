// The one pass over a damaged log, which verification and recovery share.
// docs/reference/recovery.md gives its rules.
#pragma once

#include "tools/repair/guesser.hpp"

namespace cborseek::repair {

// Records in a row that are well-formed and can be decoded.
struct Run {
  Span bytes;
  uint64_t items;
  // False if the records' boundaries were guessed, or their block fails its checksum.
  bool certain;
  // Whether a checksum vouches for them.
  bool checked;
};

// Bytes that give no record.
struct Loss {
  Span bytes;
  // The position of the first record in them, and how many there were, as far as that is known.
  std::optional<uint64_t> item;
  std::optional<uint64_t> items;
  Error cause;
};

// Receives what a walk finds, in file order.
class Findings {
 public:
  Findings() = default;
  Findings(const Findings&) = delete;
  Findings& operator=(const Findings&) = delete;
  virtual ~Findings() = default;

  // `content` can resolve these records until the call returns.
  virtual void keep(const Run& run, ContentChecker& content) = 0;
  virtual void lose(Loss loss) = 0;
  virtual void dropFrame(Span frame) = 0;
  // A fault of the index, which costs no record.
  virtual void fault(const Error& error) = 0;
  // Some records fail their checksum. Returns whether to walk them all the same.
  virtual bool suspect(Loss block) = 0;
};

class LogWalk {
 public:
  // With `salvage` it guesses at boundaries that nothing vouches for.
  LogWalk(const Subject& log, Findings& findings, bool salvage, Progress& progress);

  void run();

  ContentChecker& content() { return content_; }

 private:
  // Where a walk with no anchors is to end, and the position there if the index gives it.
  struct Goal {
    uint64_t offset;
    std::optional<uint64_t> position;
  };

  void walkUnsealed(Mark from);
  void walkJoined(const JoinedLog& log);
  void walkUnindexed(Mark from, uint64_t end, bool afterFrame);
  void walkPages(Span data);
  Mark lastBoundaryBy(uint64_t offset, Mark from);
  Mark firstAnchorFrom(uint64_t offset, Mark end) const;
  void walkBlock(const CheckedBlock& block);
  void walkSuspect(Mark from, Goal to, Error cause);
  void walkAnchored(Mark from, Mark to);
  Mark anchorAfter(Mark from, Mark to);
  Mark getPast(Mark from, Mark next, Mark to);
  Mark leaveRoom(Mark from, Mark firm, Mark anchor);
  void walkFreely(Mark from, Goal goal);
  std::optional<Mark> resume(Mark from, Error cause, Goal goal, bool tried);
  std::optional<uint64_t> afterLostFrame(uint64_t offset, uint64_t end);
  void commit(const Stretch& stretch, Mark from, Mark to);
  Loss placedInFile(Loss loss) const;
  void blameIndex(const char* fault, uint64_t offset);

  const Subject& log_;
  Findings& findings_;
  bool salvage_;
  PassSource source_;
  ContentChecker content_;
  Prober prober_;
  Guesser guesser_;
  // Empty if the log has no usable index.
  Positions listed_;
  // What holds at the place that the walk has come to.
  bool positionKnown_ = true;
  // The position after the last records that were committed.
  uint64_t reached_ = 0;
  // Each joined log counts positions from 0. This is the position of that 0 in the file, if known.
  std::optional<uint64_t> firstPosition_ = 0;
  bool guessed_ = false;
  bool checksumMatched_ = false;
  bool checksumFailed_ = false;
  std::optional<uint64_t> lossAtBoundary_;
  bool indexBlamed_ = false;
};

}  // namespace cborseek::repair
