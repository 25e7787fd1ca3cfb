#include "tools/repair/log_walk.hpp"

#include "index/guard.hpp"
#include "index/holes.hpp"
#include "storage/zstd/compressed_source.hpp"

namespace cborseek::repair {
namespace {

// Why the items that end at `to` are not those that the index lists.
Error disagreement(const Stretch& stretch, Mark from, Mark to) {
  if (stretch.damage && stretch.damage->code != code::kTruncated) return *stretch.damage;
  return {code::kDamaged,
          "the bytes before " + std::to_string(to.offset) + " are not items " +
              std::to_string(from.position) + " to " + std::to_string(to.position - 1) +
              ", as the index says they are",
          stretch.doubt.value_or(stretch.damage ? stretch.end : from).offset};
}

// The start of a frame that the last bytes of the file point at, and that could not be parsed.
std::optional<uint64_t> findDamagedFrame(const Subject& log) {
  if (log.snapshot().frame()) return {};
  std::optional<uint64_t> found;
  damageFrom([&] {
    Reader in(log.source());
    const std::optional<uint64_t> start = readTrailer(in, in.end());
    if (!start || *start < log.options().begin || !resemblesFrame(in, *start)) return;
    // Of two joined files of one size, the second points at the frame of the first.
    uint64_t end = in.end();
    damageFrom([&] { end = skip(in, *start); });
    if (end == in.end() || readTrailer(in, end) != start) found = start;
  });
  return found;
}

// What a joined log's frame says beside its checksums. It is empty if the frame is damaged.
struct JoinedIndex {
  std::optional<PositionList> items;
  Dictionary dictionary;
};

JoinedIndex loadIndex(const Source& content, const JoinedLog& log) {
  JoinedIndex index;
  if (!log.frameIsSound) return index;
  const StableSource stable(content, StableSource::kPeek);
  Reader in(stable);
  const bool failed =
      damageFrom([&] {
        const NodeTable nodes(in, log.frame, index.items);
        if (const std::optional<Span> packed = kDictionaryExtension.in(log.extensions)) {
          index.dictionary = Dictionary::unpack(in.read(packed->begin, packed->size()),
                                                log.frame.span.begin, log.frame.origin);
        }
      }).has_value();
  const bool startsRight = index.items && index.items->count() != 0 &&
                           index.items->view().anchors[0] == log.sums.data().begin;
  if (failed || !startsRight) index.items.reset();
  return index;
}

}  // namespace

LogWalk::LogWalk(const Subject& log, Findings& findings, bool salvage, Progress& progress)
    : log_(log),
      findings_(findings),
      salvage_(salvage),
      source_(log.source(), progress),
      content_(log, source_),
      prober_(log, source_, content_),
      guesser_(log, progress) {
  if (log.snapshot().itemsIndexed()) listed_ = log.snapshot().items().all().positions.view();
  if (const Checkpoint* checkpoint = log.snapshot().checkpoint())
    listed_ = checkpoint->positions().view();
}

void LogWalk::run() {
  const Span data = log_.snapshot().data();
  const std::vector<CheckedBlock>& blocks = log_.blocks();
  if (listed_.count != 0 && listed_.anchors[0] != data.begin)
    blameIndex("the first anchor is not at the first item", data.begin);

  if (const PageSums* sums = log_.snapshot().pageSums()) {
    walkPages({data.begin, sums->data().end});
    if (!log_.snapshot().frame()) walkUnsealed({listed_.count, sums->data().end});
  } else if (!blocks.empty()) {
    if (log_.snapshot().itemsIndexed() && blocks.back().items.end != listed_.count)
      blameIndex("the index and its checksums differ in the count of items", data.end);
    for (const CheckedBlock& block : blocks) walkBlock(block);
  } else if (listed_.count != 0) {
    walkAnchored({0, data.begin}, {listed_.count, data.end});
  } else {
    if (log_.snapshot().itemsIndexed() && data.size() != 0)
      blameIndex("the index counts fewer items than there are", data.begin);
    walkUnsealed({0, data.begin});
  }
  log_.source().check();
}

void LogWalk::walkPages(Span data) {
  const Mark end{listed_.count, data.end};
  Mark from{0, data.begin};
  const auto walkSound = [&](Mark to) {
    checksumMatched_ = true;
    if (listed_.count != 0) walkAnchored(from, to);
    else walkFreely(from, {to.offset, {}});
    checksumMatched_ = false;
  };
  const std::vector<Span>& badPages = log_.badPages();
  for (auto run = std::ranges::upper_bound(badPages, data.begin, {}, &Span::end);
       run != badPages.end() && run->begin < data.end; ++run) {
    const Span bad{std::max(run->begin, data.begin), std::min(run->end, data.end)};
    if (bad.end <= from.offset) continue;
    const Mark first = lastBoundaryBy(bad.begin, from);
    walkSound(first);
    from = firstAnchorFrom(bad.end, end);
    Error cause = mismatchIn(bad);
    cause.item = first.position;
    const auto position = listed_.count != 0 ? std::optional(from.position) : std::nullopt;
    walkSuspect(first, {from.offset, position}, std::move(cause));
  }
  walkSound(end);
}

// The start of the record that holds `offset`, but not before `from`.
Mark LogWalk::lastBoundaryBy(uint64_t offset, Mark from) {
  const Mark next = firstAnchorFrom(offset + 1, {listed_.count, UINT64_MAX});
  const uint64_t k = divideUp(next.position, listed_.stride);
  if (k != 0 && listed_.anchors[k - 1] > from.offset)
    from = {(k - 1) * listed_.stride, listed_.anchors[k - 1]};
  Reader in(source_, offset);
  damageFrom([&] {
    for (Skipper record(from.offset); record.advance(in); record = Skipper(from.offset))
      from = {from.position + 1, record.offset()};
  });
  return from;
}

// Returns `end` if there is none.
Mark LogWalk::firstAnchorFrom(uint64_t offset, Mark end) const {
  const uint64_t k = listed_.anchors.countBefore(offset);
  return k < listed_.anchors.size() ? Mark{k * listed_.stride, listed_.anchors[k]} : end;
}

void LogWalk::walkSuspect(Mark from, Goal to, Error cause) {
  const Span bytes{from.offset, to.offset};
  const auto items = to.position ? std::optional(*to.position - from.position) : std::nullopt;
  if (findings_.suspect(placedInFile({bytes, from.position, items, std::move(cause)}))) {
    checksumFailed_ = true;
    if (to.position) walkAnchored(from, {*to.position, to.offset});
    else walkFreely(from, to);
    checksumFailed_ = false;
  }
  // Records that are known to be intact must not take their key names from doubtful ones.
  content_.bridge(bytes);
}

// The rest of a file, which no index of its own describes.
void LogWalk::walkUnsealed(Mark from) {
  bool afterFrame = false;
  for (const JoinedLog& log : log_.joinedLogs()) {
    walkUnindexed(from, log.sums.data().begin, afterFrame);
    walkJoined(log);
    from = {0, log.frame.span.end};
    afterFrame = true;
  }
  std::optional<uint64_t> frame = findDamagedFrame(log_);
  if (afterFrame && frame < from.offset) frame.reset();
  walkUnindexed(from, frame.value_or(log_.snapshot().data().end), afterFrame);
  if (frame) blameIndex("the index frame is damaged", *frame);
}

void LogWalk::walkJoined(const JoinedLog& log) {
  const auto restartPositions = [&] {
    if (firstPosition_ && positionKnown_) *firstPosition_ += reached_;
    else firstPosition_.reset();
    reached_ = 0;
    positionKnown_ = true;
    guessed_ = false;
  };
  const JoinedIndex index = loadIndex(log_.source(), log);
  restartPositions();
  content_.enterLog(index.dictionary);
  listed_ = index.items ? index.items->view() : Positions();
  walkPages(log.sums.data());
  if (index.items) reached_ = listed_.count;
  positionKnown_ = index.items || (positionKnown_ && log_.badPages().empty());
  listed_ = {};
  restartPositions();
  findings_.dropFrame(log.frame.span);
}

void LogWalk::walkUnindexed(Mark from, uint64_t end, bool afterFrame) {
  const Goal goal{end, {}};
  const uint64_t begin = from.offset;
  std::optional<Mark> start = from;
  reached_ = from.position;
  Reader in(source_, std::min(end, log_.unreadableFrom(begin).begin));
  const bool startsFile = !log_.snapshot().frame() && begin == log_.snapshot().data().begin;
  if (afterFrame ? mayBeHole(in, begin) : startsFile && startsWithHole(in, begin)) {
    Error cause = holeError({begin, endOfZeros(in, begin)});
    cause.item = 0;
    start = resume(*start, std::move(cause), goal, true);
  }
  if (start) walkFreely(*start, goal);
}

void LogWalk::walkBlock(const CheckedBlock& block) {
  // What is left of a block that has lost a zstd frame has the checksums of its own frames.
  const bool readable = log_.unreadableFrom(block.bytes.begin).begin >= block.bytes.end;
  Reader in(source_);
  checksumMatched_ = readable && block.matches(in);
  const Mark from{block.items.begin, block.bytes.begin};
  if (checksumMatched_ || !readable) return walkAnchored(from, {block.items.end, block.bytes.end});
  Error cause(code::kDamaged,
              "the block of items " + std::to_string(block.items.begin) + " to " +
                  std::to_string(block.items.end - 1) + " does not match its checksum",
              block.bytes.begin);
  cause.item = block.items.begin;
  walkSuspect(from, {block.bytes.end, block.items.end}, std::move(cause));
}

void LogWalk::walkAnchored(Mark from, Mark to) {
  if (from.position < listed_.count && from.position % listed_.stride == 0 &&
      listed_.anchors[from.position / listed_.stride] != from.offset) {
    blameIndex("an anchor is not at its item", from.offset);
  }
  while (from != to) {
    const Mark next = anchorAfter(from, to);
    const Stretch stretch = prober_.readTo(from, next);
    if (checksumMatched_ ? stretch.end == next : stretch.reaches(next)) [[likely]] {
      commit(stretch, from, next);
      from = next;
    } else {
      from = getPast(from, next, to);
    }
  }
}

// Returns `to` if no anchor lies between.
Mark LogWalk::anchorAfter(Mark from, Mark to) {
  const uint64_t k = from.position / listed_.stride + 1;
  if (k >= listed_.anchors.size() || k * listed_.stride >= to.position) return to;
  const Mark anchor{k * listed_.stride, listed_.anchors[k]};
  if (anchor.offset > from.offset && anchor.offset < to.offset) return anchor;
  blameIndex("an anchor is not at its item", from.offset);
  return to;
}

// The data and the index disagree before `next`. The first anchor that the data bears out says
// which is wrong: if the items up to there are as many as listed, it is only the index.
Mark LogWalk::getPast(Mark from, Mark next, Mark to) {
  Mark anchor = next;
  while (anchor != to) {
    const Mark after = anchorAfter(anchor, to);
    if (prober_.holds(anchor, after)) break;
    anchor = after;
  }
  const Stretch stretch = prober_.readTo(from, anchor);

  // Damage cannot cut maps into more maps, so then it is the count that is wrong.
  const bool undercounted = anchor.offset == log_.snapshot().data().end && !stretch.doubt &&
                            stretch.end.offset == anchor.offset &&
                            stretch.end.position > anchor.position && prober_.types().onlyMaps();
  if (stretch.reaches(anchor) || undercounted) {
    blameIndex(undercounted ? "the index counts fewer items than there are"
                            : "an anchor is not at its item",
               stretch.end == anchor ? next.offset : from.offset);
    commit(stretch, from, stretch.end);
    return anchor;
  }

  const Goal goal{anchor.offset, anchor.position};
  const Mark firm = leaveRoom(from, prober_.firmEnd(stretch, from), anchor);
  commit(stretch, from, firm);
  Error cause = disagreement(stretch, from, anchor);
  cause.item = stretch.doubt || !stretch.damage ? firm.position : stretch.end.position;
  if (const std::optional<Mark> start = resume(firm, std::move(cause), goal, false))
    walkFreely(*start, goal);
  positionKnown_ = true;
  guessed_ = false;
  return anchor;
}

// At least one record before `anchor` is damaged. If those that seem intact on both sides leave no
// room for it, it is among the last ones before `firm`, cut short by a wrong length.
Mark LogWalk::leaveRoom(Mark from, Mark firm, Mark anchor) {
  if (firm == from) return from;
  const std::optional<uint64_t> next = guesser_.find({firm.offset, anchor.offset}, prober_.types());
  const uint64_t after = next ? prober_.countRecords({*next, anchor.offset}).value_or(0) : 0;
  if (firm.position + after < anchor.position) return firm;
  if (from.position + after >= anchor.position) return from;
  return prober_.markAt(from, anchor.position - after - 1);
}

void LogWalk::walkFreely(Mark from, Goal goal) {
  while (from.offset < goal.offset) {
    const Stretch stretch = prober_.readSome(from, goal.offset, guessed_);
    Mark firm = stretch.end;
    if (!stretch.damage) {
      // The last items wait for what follows them.
      if (firm.offset != goal.offset) firm = stretch.doubt.value_or(stretch.last);
      commit(stretch, from, firm);
      from = firm;
      continue;
    }

    const bool isCut = stretch.damage->code == code::kTruncated;
    if (Reader in(source_); isCut && goal.offset == in.end() && startsGuard(in, firm.offset))
      return commit(stretch, from, firm);

    // A cut is no reason to doubt the items before it, unless they are strange.
    if (stretch.doubt || !isCut) firm = prober_.firmEnd(stretch, from);
    commit(stretch, from, firm);
    Error cause = *stretch.damage;
    if (positionKnown_) cause.item = firm.position;
    const std::optional<Mark> start = resume(firm, std::move(cause), goal, firm == from);
    if (!start) return;
    from = *start;
  }
}

// Reports the loss that starts at `from`, and returns where to go on before the goal, if anywhere.
std::optional<Mark> LogWalk::resume(Mark from, Error cause, Goal goal, bool tried) {
  std::optional<uint64_t> start = afterLostFrame(from.offset, goal.offset);
  const bool certain = start.has_value();
  if (!start && salvage_)
    start = guesser_.find({from.offset + (tried ? 1 : 0), goal.offset}, prober_.types());

  Loss loss{{from.offset, start.value_or(goal.offset)}, {}, {}, std::move(cause)};
  Mark next{from.position, loss.bytes.end};
  if (positionKnown_) loss.item = from.position;
  if (positionKnown_ && goal.position) {
    const std::optional<uint64_t> rest = prober_.countRecords({next.offset, goal.offset});
    if (rest && from.position + *rest < *goal.position) {
      next.position = *goal.position - *rest;
      loss.items = next.position - from.position;
    }
  }
  positionKnown_ = loss.items.has_value();
  guessed_ = guessed_ || !certain;
  content_.bridge(loss.bytes);
  if (loss.bytes.size() != 0) findings_.lose(placedInFile(std::move(loss)));
  return start ? std::optional(next) : std::nullopt;
}

// A writer that cuts zstd frames between records, as ours does, has made each of them an anchor.
// That shows in a loss that starts at a boundary, and in whole records that fill the next frame.
std::optional<uint64_t> LogWalk::afterLostFrame(uint64_t offset, uint64_t end) {
  const Span lost = log_.unreadableFrom(offset);
  // One loss may reach over several blocks, and then is met at the start of each.
  if (lost.begin == offset) lossAtBoundary_ = offset;
  if (lost.begin != lossAtBoundary_ || lost.end >= end) return {};
  const uint64_t frameEnd = zstd::CompressedSource::of(log_.source())->lostFrom(lost.end).end;
  if (!prober_.countRecords({lost.end, std::min(frameEnd, end)})) return {};
  return lost.end;
}

void LogWalk::commit(const Stretch& stretch, Mark from, Mark to) {
  const auto keepUpTo = [&](Mark end) {
    if (end.offset == from.offset) return;
    const bool certain = !guessed_ && !checksumFailed_;
    if (certain) guesser_.remember(from.offset);
    findings_.keep(
        {{from.offset, end.offset}, end.position - from.position, certain, checksumMatched_},
        content_);
  };
  for (const Flaw& flaw : stretch.flaws) {
    if (flaw.start.offset >= to.offset) break;
    keepUpTo(flaw.start);
    const Span bytes{flaw.start.offset, flaw.end};
    if (flaw.cause) {
      Loss loss{bytes, {}, 1, *flaw.cause};
      if (positionKnown_) loss.item = loss.cause.item = flaw.start.position;
      findings_.lose(placedInFile(std::move(loss)));
    } else {
      findings_.dropFrame(bytes);
    }
    from = {flaw.start.position + 1, flaw.end};
  }
  keepUpTo(to);
  reached_ = to.position;
  content_.release(to.offset);
}

Loss LogWalk::placedInFile(Loss loss) const {
  for (std::optional<uint64_t>* item : {&loss.item, &loss.cause.item}) {
    if (*item && firstPosition_) **item += *firstPosition_;
    else item->reset();
  }
  return loss;
}

// One wrong delta shifts every later anchor, so only the first fault says anything.
void LogWalk::blameIndex(const char* fault, uint64_t offset) {
  if (!std::exchange(indexBlamed_, true)) findings_.fault(Error(code::kBadIndex, fault, offset));
}

}  // namespace cborseek::repair
