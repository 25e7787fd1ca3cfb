#include "read/joined_logs.hpp"

#include "cbor/wire/skipper.hpp"
#include "storage/zstd/compressed_source.hpp"

namespace cborseek {
namespace {

// Runs `read`, and returns false if the bytes were not what it needed.
template <class Read>
bool readsWell(Read read) {
  try {
    read();
    return true;
  } catch (const Error& error) {
    if (error.code == code::kAborted) throw;
    return false;
  }
}

// Finds whole frames by their first bytes, wherever they stand.
class FrameSearch {
 public:
  FrameSearch(const Source& content, uint64_t begin, Progress* progress)
      : content_(content),
        stable_(content, StableSource::kScan),
        in_(stable_),
        offset_(begin),
        progress_(progress) {}

  std::optional<Frame> next() {
    // Each false start can cost a pass over the rest of the file.
    constexpr unsigned kMostFalseStarts = 64;
    while (falseStarts_ < kMostFalseStarts && moveToPrefix()) {
      std::optional<Frame> frame;
      if (readsWell([&] { frame = frameHere(); }) && frame) {
        offset_ = frame->span.end;
        return frame;
      }
      ++falseStarts_;
      ++offset_;
    }
    return {};
  }

 private:
  bool moveToPrefix() {
    while (in_.contains(offset_, kFramePrefix.size())) {
      if (progress_ != nullptr) progress_->report(offset_);
      std::string_view bytes;
      if (!readsWell([&] { bytes = asText(in_.atLeast(offset_, kFramePrefix.size())); })) {
        // Only a damaged zstd frame has anything readable after it.
        const auto* compressed = zstd::CompressedSource::of(content_);
        if (compressed == nullptr) return false;
        offset_ = compressed->lostFrom(offset_).end;
      } else if (const size_t found = bytes.find(kFramePrefix); found != std::string_view::npos) {
        offset_ += found;
        return true;
      } else {
        offset_ += bytes.size() - (kFramePrefix.size() - 1);
      }
    }
    return false;
  }

  // A frame's trailer is the size of its log's data, which says where that log starts.
  std::optional<Frame> frameHere() {
    const uint64_t end = skip(in_, offset_);
    const std::optional<uint64_t> dataSize = readTrailer(in_, end);
    if (!dataSize || *dataSize > offset_) return {};
    const StableSource stable(content_, StableSource::kPeek);
    Reader whole(stable, end);
    return frameAt(whole, offset_, offset_ - *dataSize);
  }

  const Source& content_;
  StableSource stable_;
  Reader in_;
  uint64_t offset_;
  Progress* progress_;
  unsigned falseStarts_ = 0;
};

// Keeps the frames whose checksums describe the bytes before them.
class LogCollector {
 public:
  LogCollector(const Source& content, uint64_t begin)
      : stable_(content, StableSource::kScan), in_(stable_), boundaries_{begin}, walked_(begin) {}

  void consider(const Frame& frame) {
    readsWell([&] {
      if (std::optional<JoinedLog> log = logOf(frame)) add(std::move(*log));
    });
    boundaries_.push_back(frame.span.end);
  }

  std::vector<JoinedLog> take() && { return std::move(logs_); }

 private:
  std::optional<JoinedLog> logOf(const Frame& frame) {
    ExtensionDirectory extensions = readExtensionDirectory(in_, frame);
    const std::optional<StoredSums> sums = StoredSums::find(in_, frame, extensions);
    if (!sums || sums->data().begin < boundaries_.front()) return {};
    const bool sound = sums->vouchesFor(in_, frame, extensions);
    const uint64_t begin = sums->data().begin;
    const bool fits = std::ranges::binary_search(boundaries_, begin) ||
                      (sound && !hasMoved(*sums) && !isInRecord(begin, frame.span));
    if (!fits) return {};
    return JoinedLog{frame, std::move(extensions), *sums, sound};
  }

  // The logs that lie within this one are values in its records.
  void add(JoinedLog log) {
    while (!logs_.empty() && logs_.back().frame.span.end > log.sums.data().begin) logs_.pop_back();
    walked_ = log.frame.span.end;
    logs_.push_back(std::move(log));
  }

  // Whether the log's first page lies at another boundary than its trailer says, as when bytes were
  // put into it or cut out of it. Its sums would then condemn sound pages.
  bool hasMoved(const StoredSums& sums) {
    if (sums.data().size() < kPageBytes) return false;
    const auto first = load<PageSum>(in_.read(sums.sumOffset(0), sizeof(PageSum)).data());
    const auto startsAt = [&](uint64_t offset) {
      return in_.contains(offset, kPageBytes) && sumOf(in_.read(offset, kPageBytes)) == first;
    };
    if (startsAt(sums.data().begin)) return false;
    const auto after = std::ranges::upper_bound(boundaries_, sums.data().begin);
    return startsAt(after[-1]) || (after != boundaries_.end() && startsAt(*after));
  }

  // Whether a record that is in no sealed log holds the frame as a value.
  bool isInRecord(uint64_t dataBegin, Span frame) {
    const bool wellFormed = readsWell([&] {
      while (walked_ < frame.begin && walked_ != dataBegin) walked_ = skip(in_, walked_);
    });
    // No later walk need fail at the same place.
    if (!wellFormed) walked_ = frame.end;
    return wellFormed && walked_ >= frame.end;
  }

  StableSource stable_;
  Reader in_;
  // The start of the search, and the end of each frame so far.
  std::vector<uint64_t> boundaries_;
  // The start of a top-level item.
  uint64_t walked_;
  std::vector<JoinedLog> logs_;
};

}  // namespace

bool holdsFrame(const Source& content, uint64_t begin) {
  return FrameSearch(content, begin, nullptr).next().has_value();
}

std::vector<JoinedLog> findJoinedLogs(const Source& content, uint64_t begin, Progress* progress) {
  FrameSearch search(content, begin, progress);
  LogCollector collector(content, begin);
  while (const std::optional<Frame> frame = search.next()) collector.consider(*frame);
  return std::move(collector).take();
}

std::optional<Span> firstBadPage(const Source& content, std::span<const JoinedLog> logs) {
  const StableSource stable(content, StableSource::kScan);
  Reader in(stable);
  for (const JoinedLog& log : logs) {
    const PageSums sums(content, log.sums, nullptr);
    for (uint64_t page = 0; page < sums.units(); ++page) {
      try {
        if (!isReadable(sums.judge(page, in))) return sums.spanOf(page);
      } catch (const Error& error) {
        // No scan gets past a damaged zstd frame, which has an error of its own.
        if (error.code != code::kBadCompression) throw;
        return {};
      }
    }
  }
  return {};
}

}  // namespace cborseek
