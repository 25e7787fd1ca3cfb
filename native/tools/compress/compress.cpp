#include "tools/compress/compress.hpp"

#include <condition_variable>

#include "base/thread_team.hpp"
#include "index/stripe/head.hpp"
#include "storage/zstd/compressed_source.hpp"
#include "tools/compress/encoder.hpp"
#include "tools/compress/frame_cutter.hpp"
#include "tools/compress/sizing.hpp"

namespace cborseek {
namespace {

// The content that a thread takes at once.
constexpr uint64_t kBatchSize = uint64_t{1} << 20;
// An index is read in small pieces, and barely compresses.
constexpr uint64_t kIndexFrameSize = uint64_t{32} << 10;

// Repeats `step(worker)` until it returns false, on as many threads as can be kept busy. Each has a
// worker of its own, made from `arguments`.
template <class Worker, class Step, class... Arguments>
void inParallel(const Snapshot& file, const Source& content, uint64_t threads, Step step,
                const Arguments&... arguments) {
  if (const std::optional<Error> cut = content.cut()) throw Error(*cut);
  if (const zstd::CompressedSource* compressed = zstd::CompressedSource::of(file.content())) {
    // Threads that spread beyond the cache would each start a large frame again.
    if (!compressed->seekable()) threads = std::min<uint64_t>(threads, 4);
  }
  threads = std::clamp<uint64_t>(divideUp(content.size(), kBatchSize), 1, threads);
  std::vector<std::unique_ptr<Worker>> workers(threads);
  const auto team = std::make_shared<ThreadTeam>(Job::current(), threads, [&](size_t seat) {
    if (!workers[seat]) workers[seat] = std::make_unique<Worker>(content, arguments...);
    return step(*workers[seat]) ? ThreadTeam::Outcome::More : ThreadTeam::Outcome::Done;
  });
  for (uint64_t helpers = 1; helpers < threads; ++helpers) team->recruit();
  whileWhole(content, [&] { team->run(); });
}

// What one thread reads and writes a batch with.
struct Copier {
  explicit Copier(const Source& content, uint64_t ahead) : stable(content, ahead), in(stable) {}

  StableSource stable;
  Reader in;
  Buffer bytes;
};

struct Compressor : Copier {
  Compressor(const Source& content, int level) : Copier(content, kBatchSize), encoder(level) {}

  FrameEncoder encoder;
};

// Threads cut a batch of frames in turn, compress side by side, and claim their place in the file
// in the order of the content.
class Compression {
 public:
  Compression(const Snapshot& snapshot, const File& output, const CompressOptions& options,
              Progress& progress)
      : snapshot_(snapshot),
        output_(output),
        options_(options),
        progress_(progress),
        cutter_(snapshot,
                options.frameSize != 0 ? options.frameSize : frameSizeFor(snapshot, options.level),
                options.frameSize != 0 ? options.frameSize : kIndexFrameSize) {}

  // Adds the bytes of `content` from the end of those so far up to `end`.
  void add(const Source& content, uint64_t end) {
    end_ = end;
    inParallel<Compressor>(
        snapshot_, content, options_.threads, [&](Compressor& own) { return step(own); },
        options_.level);
  }

  uint64_t storedSize() const { return table_.storedSize(); }

  void finish() {
    const uint64_t end = table_.storedSize();
    output_.write(end, std::move(table_).write().view());
  }

 private:
  struct Frame {
    Span content;
    uint64_t storedSize = 0;
  };

  // Returns whether there was a batch.
  bool step(Compressor& own) {
    try {
      std::vector<Frame> batch = cutBatch();
      own.bytes.clear();
      for (Frame& frame : batch) {
        const ByteView content = own.in.read(frame.content.begin, frame.content.size());
        frame.storedSize = own.encoder.append(content, own.bytes);
      }
      const std::optional<uint64_t> place = batch.empty() ? std::nullopt : claimPlace(batch);
      if (place) output_.write(*place, own.bytes.view());
      return place.has_value();
    } catch (...) {
      const std::scoped_lock lock(tableMutex_);
      stopped_ = true;
      turn_.notify_all();
      throw;
    }
  }

  std::vector<Frame> cutBatch() {
    const std::scoped_lock lock(cutterMutex_);
    std::vector<Frame> batch;
    for (const uint64_t end = std::min(cut_ + kBatchSize, end_); cut_ < end;) {
      batch.push_back({{cut_, std::min(cutter_.cutAfter(cut_), end_)}});
      cut_ = batch.back().content.end;
    }
    return batch;
  }

  std::optional<uint64_t> claimPlace(const std::vector<Frame>& batch) {
    std::unique_lock lock(tableMutex_);
    turn_.wait(lock, [&] { return stopped_ || table_.contentSize() == batch[0].content.begin; });
    if (stopped_) return {};
    if (table_.frames() + batch.size() >= zstd::SeekTable::kMostFrames)
      throw Error(code::kLimit, "a seek table holds 134,217,727 frames")
          .about("frameSize", "raise `frameSize`");
    const uint64_t place = table_.storedSize();
    for (const Frame& frame : batch) table_.add(frame.storedSize, frame.content.size());
    turn_.notify_all();
    progress_.mark(std::min(table_.contentSize(), progress_.total()));
    return place;
  }

  const Snapshot& snapshot_;
  const File& output_;
  const CompressOptions& options_;
  Progress& progress_;

  std::mutex cutterMutex_;
  FrameCutter cutter_;
  uint64_t cut_ = 0;
  uint64_t end_ = 0;

  std::mutex tableMutex_;
  std::condition_variable turn_;
  zstd::SeekTable table_;
  bool stopped_ = false;
};

}  // namespace

void compress(std::shared_ptr<const Source> content, const File& output,
              const CompressOptions& options, Progress& progress) {
  progress.setTotal(content->size());
  const Snapshot snapshot(Catalogue::load(std::move(content), {.path = options.path}));
  Compression compression(snapshot, output, options, progress);
  compression.add(snapshot.source(), snapshot.data().end);
  const std::unique_ptr<FrameDraft> frame =
      thinnedFrame(snapshot, compression.storedSize(), options.level);
  const Source& rest = frame ? *frame : snapshot.source();
  compression.add(rest, rest.size());
  progress.mark(progress.total());
  compression.finish();
}

void decompress(std::shared_ptr<const Source> content, const File& output,
                const std::string& outputPath, uint64_t threads, Progress& progress) {
  if (zstd::CompressedSource::of(*content) == nullptr)
    throw Error(code::kBadCompression, "this file is not compressed with zstd");
  const Snapshot snapshot(Catalogue::loadWhole(std::move(content), {.checked = false}));
  const bool isThinned = snapshot.itemsIndexed() && kThinnedExtension.in(snapshot.extensions());
  const uint64_t size = isThinned ? snapshot.data().end : snapshot.content().size();
  progress.setTotal(size);
  std::atomic<uint64_t> taken = 0;
  const auto step = [&](Copier& own) {
    const uint64_t at = taken.fetch_add(kBatchSize);
    if (at >= size) return false;
    progress.mark(at);
    own.bytes.clear();
    own.in.appendTo(own.bytes, {at, std::min(at + kBatchSize, size)});
    output.write(at, own.bytes.view());
    return true;
  };
  inParallel<Copier>(snapshot, snapshot.source(), threads, step, uint64_t{0});
  if (!isThinned) return;
  uint64_t end = size;
  restoredFrame(snapshot, output, outputPath)->stream([&](ByteView bytes) {
    output.write(std::exchange(end, end + bytes.size()), bytes);
  });
}

}  // namespace cborseek
