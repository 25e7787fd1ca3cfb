#include "read/identity.hpp"

#include "base/xxh3.hpp"

namespace cborseek {
namespace {

// Opening a file must not read all of it, so past this many bytes without sums it is only sampled.
constexpr uint64_t kMostUnsummedBytes = uint64_t{4} << 20;

// Damaged bytes give the same hash each time, and are reported when a record is read.
PageSum sumOfSpan(Reader& in, Span span) {
  try {
    return sumOf(in.read(span.begin, span.size()));
  } catch (const Error& error) {
    if (error.code != code::kBadCompression) throw;
    return 0;
  }
}

const PageSums* sumsOfData(const Snapshot& log) {
  const PageSums* sums = log.pageSums();
  return sums != nullptr && sums->data().begin == log.data().begin ? sums : nullptr;
}

// The sums of a snapshot's whole pages, and their hash so far at the end of each group of them.
class PrefixHashes {
 public:
  explicit PrefixHashes(const Snapshot& log) : log_(log) {
    if (const PageSums* stored = sumsOfData(log)) sums_ = stored->wholePages().value_or(sums_);
  }

  uint64_t upTo(uint64_t end) {
    const std::scoped_lock lock(mutex_);
    const Span prefix{log_.data().begin, end};
    const uint64_t pages = prefix.size() / kPageBytes;
    const StableSource stable(log_.content(), sums_.size() < pages ? StableSource::kScan : 0);
    Reader in(stable);
    while (sums_.size() < pages) sums_.push_back(sumOfSpan(in, pageSpan(prefix, sums_.size())));

    const uint64_t groups = pages / kGroupPages;
    while (seeds_.size() <= groups) seeds_.push_back(hashOfGroup(seeds_.size() - 1, kGroupPages));
    const std::array<uint64_t, 2> rest{prefix.size(), prefix.size() % kPageBytes == 0
                                                          ? 0
                                                          : sumOfSpan(in, pageSpan(prefix, pages))};
    return xxh3({reinterpret_cast<const uint8_t*>(rest.data()), sizeof rest},
                hashOfGroup(groups, pages % kGroupPages));
  }

 private:
  static constexpr uint64_t kGroupPages = 1024;

  uint64_t hashOfGroup(uint64_t group, uint64_t pages) const {
    return xxh3(bytesOfSums(std::span(sums_).subspan(group * kGroupPages, pages)), seeds_[group]);
  }

  const Snapshot& log_;
  std::mutex mutex_;
  std::vector<PageSum> sums_;
  std::vector<uint64_t> seeds_{0};
};

uint64_t hashOfEnds(const Snapshot& log, uint64_t end) {
  const StableSource stable(log.content(), 0);
  Reader in(stable);
  const uint64_t first = sumOfSpan(in, pageSpan(log.data(), 0));
  return first << 32U | sumOfSpan(in, {end - kPageBytes, end});
}

uint64_t endOfKnownRecords(const Snapshot& log) {
  if (log.frame()) return log.data().end;
  try {
    log.items().anchorFor(0);
  } catch (const Error& error) {
    if (error.code == code::kFileChanged) throw;
  }
  return log.items().knownEnd();
}

// 0 for a compressed file, which may stand in for the plain one that it was made of.
uint64_t fileNumberOf(const Snapshot& log) {
  const File* file = log.content().plainFile();
  return file != nullptr ? file->number() : 0;
}

}  // namespace

uint64_t hashOfPrefix(const Snapshot& log, uint64_t end) {
  if (end < log.data().begin || end > log.data().end)
    throw std::logic_error("a prefix ends outside the data");
  return log.attachment<PrefixHashes>().upTo(end);
}

void KnownFile::note(const Snapshot& log) {
  const std::scoped_lock lock(mutex_);
  if (!noted_ || endOfKnownRecords(log) > noted_->end) noted_ = describe(log);
}

void KnownFile::require(const Snapshot& log) {
  const std::scoped_lock lock(mutex_);
  if (!noted_) noted_ = describe(log);
  else if (!matches(*noted_, log))
    throw Error(code::kFileChanged, "the file was replaced; open the dataset again");
}

KnownFile::Noted KnownFile::describe(const Snapshot& log) {
  const uint64_t end = endOfKnownRecords(log);
  const PageSums* sums = sumsOfData(log);
  const uint64_t summedEnd = sums != nullptr ? sums->data().end : log.data().begin;
  if (end <= summedEnd + kMostUnsummedBytes) return {end, hashOfPrefix(log, end), {}};
  return {end, hashOfEnds(log, end), fileNumberOf(log)};
}

bool KnownFile::matches(const Noted& noted, const Snapshot& log) {
  if (log.data().end < noted.end) return false;
  if (!noted.fileNumber) return hashOfPrefix(log, noted.end) == noted.hash;
  const uint64_t number = fileNumberOf(log);
  return (number == 0 || number == noted.fileNumber) && hashOfEnds(log, noted.end) == noted.hash;
}

}  // namespace cborseek
