#include "tools/repair/subject.hpp"

#include "read/mistaken_format.hpp"
#include "storage/zstd/compressed_source.hpp"

namespace cborseek::repair {

Window PassSource::window(Span span) const {
  if (span.begin < last_.begin || span.end > last_.begin + last_.bytes.size() || span.size() == 0) {
    furthest_ = std::max(furthest_, span.begin);
    progress_.report(furthest_);
    // A step back is mostly to the start of an item, or to one string that a reference names.
    const bool farBack = span.begin + 2 * StableSource::kScan < furthest_;
    last_ = source_.stableWindow(span, farBack ? 4 * StableSource::kPeek : StableSource::kScan);
  }
  return last_;
}

Subject::Subject(const std::shared_ptr<const Source>& stored, const RepairOptions& options,
                 Progress& progress)
    : options_(options),
      content_(salvageSource(stored, progress)),
      snapshot_(Catalogue::loadWhole(
          content_.source, {.begin = options.begin, .checked = false, .path = options.path})) {
  progress.setTotal(source().size());
  if (const PageSums* sums = snapshot_.pageSums()) {
    progress.startPass(0.2);
    const PassSource pass(source(), progress);
    Reader in(pass);
    judgePages(*sums, in);
  }
  if (hasReadableFrame()) {
    blocks_ = legacy::blocksOf(snapshot_).value_or(std::vector<CheckedBlock>());
  } else if (!snapshot_.frame() && snapshot_.checkpoint() == nullptr) {
    Reader start(source(), std::max(options.begin, unreadableFrom(options.begin).begin));
    refuseMistakenFormat(start, options.begin);
  }
  if (!snapshot_.frame() && options.kind == FileKind::Sequence) judgeJoinedLogs(progress);
}

void Subject::judgeJoinedLogs(Progress& progress) {
  const Checkpoint* checkpoint = snapshot_.checkpoint();
  progress.startPass(0.1);
  joinedLogs_ = findJoinedLogs(source(), checkpoint != nullptr ? checkpoint->end() : options_.begin,
                               &progress);
  if (joinedLogs_.empty()) return;
  progress.startPass(0.2);
  const PassSource pass(source(), progress);
  Reader in(pass);
  for (const JoinedLog& log : joinedLogs_) judgePages(PageSums(source(), log.sums, nullptr), in);
}

void Subject::judgePages(const PageSums& sums, Reader& in) {
  for (uint64_t page = 0; page < sums.units(); ++page) {
    const Span span = sums.spanOf(page);
    // What is left of a page that has lost a zstd frame has the checksums of its own frames.
    if (unreadableFrom(span.begin).begin < span.end) continue;
    const Health health = sums.judge(page, in);
    hasDamagedSums_ = hasDamagedSums_ || health == Health::SumDamaged;
    if (health != Health::Damaged) continue;
    if (badPages_.empty() || badPages_.back().end != span.begin) badPages_.push_back(span);
    badPages_.back().end = span.end;
  }
}

Span Subject::unreadableFrom(uint64_t offset) const {
  const auto next = std::ranges::upper_bound(content_.lost, offset, {}, &Span::end);
  return next == content_.lost.end() ? Span{source().size(), source().size()} : *next;
}

bool Subject::hasReadableFrame() const {
  return snapshot_.frame() && unreadableFrom(snapshot_.data().end).size() == 0;
}

bool Subject::isCheckedByZstd() const {
  const auto* compressed = zstd::CompressedSource::of(source());
  return compressed != nullptr && compressed->checksItself();
}

Error unreadable(Span lost) {
  return {code::kBadCompression,
          "a damaged zstd frame hides bytes " + std::to_string(lost.begin) + " to " +
              std::to_string(lost.end - 1) + " of the content",
          lost.begin};
}

}  // namespace cborseek::repair
