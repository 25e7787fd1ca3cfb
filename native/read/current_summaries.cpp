// Keeps a snapshot's summaries in step with its file, which a writer may append to, seal or poke.
#include "read/legacy/checked_blocks.hpp"
#include "read/opening.hpp"
#include "read/summaries.hpp"
#include "storage/file_source.hpp"

namespace cborseek {
namespace {

// Bytes of a sealed file that differ once its frame has been replaced or a value has been poked.
Buffer tokenOf(const Snapshot& log, const File& file) {
  Buffer token;
  const auto add = [&](uint64_t offset, size_t size) {
    token.commit(file.read(offset, {token.room(size), size}));
  };
  if (!log.frame()) return token;
  token.appendLittle(file.size(), sizeof(uint64_t));
  if (const std::optional<Span> directory = kStripesExtension.in(log.extensions()))
    add(directory->end - sizeof(uint64_t), sizeof(uint64_t));
  if (const std::optional<Span> sums = kSumsExtension.in(log.extensions()))
    add(sums->begin, 2 * sizeof(uint64_t) + sizeof(PendingPoke));
  return token;
}

uint64_t recordsOf(const Snapshot& log) {
  return log.checkpoint() != nullptr ? log.checkpoint()->positions().count() : log.items().count();
}

// Summaries that keep the snapshot that they read from.
std::shared_ptr<Summaries> keeping(std::shared_ptr<const Snapshot> log,
                                   std::shared_ptr<Summaries> summaries) {
  const auto both = std::make_shared<std::pair<decltype(log), decltype(summaries)>>(
      std::move(log), std::move(summaries));
  return {both, both->second.get()};
}

class CurrentSummaries {
 public:
  explicit CurrentSummaries(const Snapshot& log) : log_(log) {}

  std::shared_ptr<Summaries> get() {
    const std::scoped_lock lock(mutex_);
    if (!isLoaded_ || hasChanged()) load();
    return summaries_;
  }

  bool isLoaded() {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    return lock && isLoaded_ && !hasChanged();
  }

  void inherit(const std::shared_ptr<const Snapshot>& earlier) {
    auto& known = earlier->attachment<CurrentSummaries>();
    const std::unique_lock lock(known.mutex_, std::try_to_lock);
    if (!lock || !known.summaries_ || known.lister().checkpoint() != log_.checkpoint()) return;
    other_ = known.other_ ? known.other_ : earlier;
    summaries_ = known.other_ ? known.summaries_ : keeping(earlier, known.summaries_);
    isLoaded_ = true;
  }

 private:
  // The snapshot whose frame or checkpoint they come from.
  const Snapshot& lister() const { return other_ ? *other_ : log_; }

  bool hasChanged() const {
    const File* file = log_.content().plainFile();
    if (file == nullptr) return false;
    if (const Checkpoint* checkpoint = lister().checkpoint()) return checkpoint->isRemoved();
    return asText(tokenOf(lister(), *file).view()) != asText(token_.view());
  }

  void load() {
    const File* file = log_.content().plainFile();
    const bool isOwn =
        !isLoaded_ && (file == nullptr || (log_.frame() ? log_.upToDate() : !hasChanged()));
    summaries_.reset();
    try {
      if (!isOwn) other_ = reopen(*file);
      if (file != nullptr) token_ = tokenOf(lister(), *file);
      if (isOwn || (Summaries::areIn(lister()) && hasSameRecords())) {
        summaries_ =
            std::make_shared<Summaries>(lister(), std::min(recordsOf(log_), recordsOf(lister())));
        if (other_) summaries_ = keeping(other_, summaries_);
      }
      isLoaded_ = true;
    } catch (const Error&) {
      // The file is in the middle of a change, so this query scans and the next tries again.
      summaries_.reset();
    }
  }

  std::shared_ptr<const Snapshot> reopen(const File& file) const {
    return openSnapshot(reopened(file),
                        {.begin = log_.options().begin, .path = log_.options().path});
  }

  // A log that was truncated and written again has other bytes where ours end.
  bool hasSameRecords() const {
    const PageSums* sums = log_.pageSums();
    if (sums == nullptr || sums->units() == 0 || lister().data().end < sums->data().end)
      return false;
    return sums->keepsLastPage(lister().content());
  }

  const Snapshot& log_;
  std::mutex mutex_;
  bool isLoaded_ = false;
  std::shared_ptr<const Snapshot> other_;
  Buffer token_;
  std::shared_ptr<Summaries> summaries_;
};

}  // namespace

std::shared_ptr<Summaries> Summaries::of(const Snapshot& log) {
  return areIn(log) ? log.attachment<CurrentSummaries>().get() : nullptr;
}

void Summaries::carryOver(const std::shared_ptr<const Snapshot>& earlier, const Snapshot& log) {
  if (log.checkpoint() != nullptr) log.attachment<CurrentSummaries>().inherit(earlier);
}

uint64_t Summaries::unloadedBytes(const Snapshot& log) {
  if (!areIn(log) || log.attachment<CurrentSummaries>().isLoaded()) return 0;
  const ExtensionDirectory& extensions = log.extensions();
  return kStripesExtension.in(extensions)
      .value_or(kChecksumsExtension.in(extensions).value_or(Span()))
      .size();
}

}  // namespace cborseek
