#include "tools/repair/verify.hpp"

#include "index/check.hpp"
#include "read/legacy/summaries.hpp"
#include "read/opening.hpp"
#include "read/stripes.hpp"
#include "tools/repair/key_checker.hpp"
#include "tools/repair/log_walk.hpp"
#include "write/stripe/soundness.hpp"

namespace cborseek::repair {
namespace {

class Verifier final : public Findings {
 public:
  Verifier(const Subject& file, uint64_t mostProblems, Progress& progress)
      : file_(file), snapshot_(file.snapshot()), mostProblems_(mostProblems), progress_(progress) {}

  Verdict run() && {
    verdict_.sealed = snapshot_.frame().has_value();
    verdict_.checksums = file_.hasChecksums();
    const bool summarized =
        file_.hasReadableFrame() &&
        (Stripes::areIn(snapshot_) || legacy::coverageOf(snapshot_).namesPaths());
    const bool isLog = file_.options().kind == FileKind::Sequence;
    nodesUnchecked_ = !snapshot_.nodes().empty();

    progress_.startPass(summarized || (isLog && nodesUnchecked_) ? 0.5 : 1);
    if (isLog) checkLog();
    else if (!passesWithNodes()) checkDocument();
    if (!isLog && !verdict_.checksums) verdict_.unchecked = verdict_.items;
    if (file_.isCheckedByZstd()) verdict_.unchecked = 0;
    // Damaged data would only give each of its problems a second time.
    if (nodesUnchecked_ && dataSound_) {
      progress_.startPass(summarized ? 0.5 : 1);
      const PassSource source(file_.source(), progress_);
      Reader data(source, snapshot_.data().end);
      attempt([&] { checkNodes(data, snapshot_.nodes(), snapshot_.data().begin); });
    }
    if (summarized && dataSound_) checkSummaries();
    checkFrame(summarized);
    if (const std::optional<Error>& error = file_.compressionFault()) fault(*error);
    file_.source().check();
    return std::move(verdict_);
  }

  void keep(const Run& run, ContentChecker& content) override {
    if (!run.certain) return;
    checkKeys(content, run.bytes);
    verdict_.items += run.items;
    if (!run.checked) verdict_.unchecked += run.items;
  }

  void lose(Loss loss) override {
    dataSound_ = false;
    if (loss.item && loss.items > 1U) {
      const std::string range = "; items " + std::to_string(*loss.item) + " to " +
                                std::to_string(*loss.item + *loss.items - 1) + " are lost";
      Error named(loss.cause.code, loss.cause.what() + range, loss.cause.offset);
      named.item = loss.cause.item;
      return fault(named);
    }
    fault(loss.cause);
  }

  void dropFrame(Span frame) override {
    fault({code::kBadIndex,
           frame.end == file_.source().size()
               ? "the last index frame is damaged, or describes only part of the file"
               : "an index frame stands among the records, as after joining sealed files",
           frame.begin});
  }

  void fault(const Error& error) override {
    if (++verdict_.problemCount <= mostProblems_) verdict_.problems.push_back(error);
  }

  bool suspect(Loss block) override {
    dataSound_ = false;
    fault(block.cause);
    return true;
  }

 private:
  template <class Check>
  bool attempt(Check check) {
    const std::optional<Error> error = damageFrom(check);
    if (error) fault(*error);
    return !error;
  }

  void checkKeys(ContentChecker& content, Span items) {
    const bool counted = dataSound_ && file_.options().kind == FileKind::Sequence;
    // Any damage is reported where it is found first.
    damageFrom([&] {
      keys_.check(content.resolver(), items,
                  counted ? std::optional(verdict_.items) : std::nullopt);
    });
  }

  void checkLog() {
    LogWalk walk(file_, *this, false, progress_);
    walk.run();
    checkDefinitions(walk.content());
  }

  // A sound document needs only one pass. If that fails, separate ones tell data from index.
  bool passesWithNodes() {
    if (!nodesUnchecked_) return false;
    const PassSource source(file_.source(), progress_);
    ContentChecker content(file_, source);
    const uint64_t begin = snapshot_.data().begin;
    const Advance advance = [&](Skipper& skipper, uint64_t stop) {
      return content.advance(begin, skipper, stop);
    };
    const bool passed = !damageFrom([&] {
      Reader data(source, snapshot_.data().end);
      requireWhole(source, [&] { return checkItemNodes(data, snapshot_.nodes(), begin, advance); });
    });
    if (!passed) return false;
    nodesUnchecked_ = false;
    verdict_.items = 1;
    checkKeys(content, snapshot_.data());
    checkDefinitions(content);
    return true;
  }

  void checkDocument() {
    const PassSource source(file_.source(), progress_);
    ContentChecker content(file_, source);
    dataSound_ = attempt(
        [&] { requireWhole(source, [&] { return content.inspect(snapshot_.data().begin); }); });
    verdict_.items = dataSound_ ? 1 : 0;
    if (dataSound_) checkKeys(content, snapshot_.data());
    checkDefinitions(content);
  }

  // `walk` checks the document's value, and returns its end.
  template <class Walk>
  void requireWhole(const Source& source, Walk walk) const {
    const Span data = snapshot_.data();
    if (const Span lost = file_.unreadableFrom(data.begin); lost.begin < data.end)
      throw unreadable(lost);
    const uint64_t end = walk();
    Reader in(source);
    if (end != data.end && hasFramePrefix(in, end))
      fail(code::kBadIndex, "the index frame is damaged", end);
    if (end != data.end)
      fail(code::kTrailingData, "more bytes follow the document; is this a log?", end);
    if (!file_.badPages().empty()) throw mismatchIn(file_.badPages().front());
    for (const CheckedBlock& block : file_.blocks()) {
      if (!block.matches(in))
        fail(code::kDamaged, "the document does not match its checksum", block.bytes.begin);
    }
  }

  void checkDefinitions(ContentChecker& content) {
    const std::optional<Frame>& frame = snapshot_.frame();
    if (!dataSound_ || !frame || !snapshot_.indexed() || !file_.hasReadableFrame()) return;
    attempt([&] {
      cborseek::checkDefinitions(snapshot_, *frame, content.resolver().reader(),
                                 content.definitions());
    });
  }

  void checkSummaries() {
    progress_.startPass(1);
    attempt([&] {
      for (const Error& error : faultsInStripes(snapshot_, &progress_)) fault(error);
    });
    if (file_.blocks().empty()) return;
    attempt([&] { legacy::requireSoundBlocks(snapshot_); });
    for (const std::string& path : legacy::damagedPaths(snapshot_))
      fault({code::kBadIndex, "the summary of `" + path + "` is damaged", snapshot_.data().end});
  }

  void checkFrame(bool summarized) {
    const uint64_t start = snapshot_.data().end;
    if (!snapshot_.frame()) {
      if (file_.hasDamagedSums() && !file_.joinedLogs().empty())
        fault({code::kBadIndex, "the checksums of a joined log are damaged"});
      return;
    }
    if (!file_.hasReadableFrame()) return fault(unreadable(file_.unreadableFrom(start)));
    if (const std::optional<Error>& refusal = snapshot_.refusal())
      fault({code::kBadIndex, std::string("the index cannot be used: ") + refusal->what(), start});
    const bool needsBlocks = legacy::hasBlocks(snapshot_) ||
                             (summarized && !Stripes::areIn(snapshot_) &&
                              !snapshot_.extensions().contains(kChecksumsExtension.name));
    if (file_.hasDamagedSums() ||
        (needsBlocks && file_.blocks().empty() && snapshot_.data().size() != 0))
      fault({code::kBadIndex, "the checksums are damaged, or belong to other data", start});
  }

  const Subject& file_;
  const Snapshot& snapshot_;
  uint64_t mostProblems_;
  Progress& progress_;
  Verdict verdict_;
  KeyChecker keys_{[this](const Error& error) { fault(error); }};
  bool dataSound_ = true;
  bool nodesUnchecked_ = false;
};

}  // namespace

Verdict verify(const std::shared_ptr<const Source>& stored, const RepairOptions& options,
               uint64_t mostProblems, Progress& progress) {
  const Subject file(stored, options, progress);
  return Verifier(file, mostProblems, progress).run();
}

}  // namespace cborseek::repair
