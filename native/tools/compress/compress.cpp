#include "tools/compress/compress.hpp"

#include <zstd.h>
#include <zstd_errors.h>

#include <condition_variable>

#include "base/crew.hpp"
#include "storage/zstd/compressed_source.hpp"
#include "tools/compress/frame_cutter.hpp"

namespace cborseek {
namespace {

// The content that a thread takes at once.
constexpr uint64_t kBatchSize = uint64_t{1} << 20;

// Repeats `step(worker)` until it returns false, on as many threads as can be kept busy. Each has a
// worker of its own, made from `arguments`.
template <class Worker, class Step, class... Arguments>
void inParallel(const Snapshot& file, uint64_t threads, Step step, const Arguments&... arguments) {
  const Source& content = file.source();
  if (const std::optional<Error> cut = content.cut()) throw Error(*cut);
  if (const zstd::CompressedSource* compressed = zstd::CompressedSource::of(file.content())) {
    // Threads that spread beyond the cache would each start a large frame again.
    if (!compressed->seekable()) threads = std::min<uint64_t>(threads, 4);
  }
  threads = std::clamp<uint64_t>(divideUp(content.size(), kBatchSize), 1, threads);
  std::vector<std::unique_ptr<Worker>> workers(threads);
  const auto crew = std::make_shared<Crew>(Job::current(), threads, [&](size_t seat) {
    if (!workers[seat]) workers[seat] = std::make_unique<Worker>(content, arguments...);
    return step(*workers[seat]) ? Crew::Outcome::More : Crew::Outcome::Done;
  });
  for (uint64_t helpers = 1; helpers < threads; ++helpers) crew->recruit();
  whileWhole(content, [&] { crew->run(); });
}

// What one thread reads and writes a batch with.
struct Copier {
  explicit Copier(const Source& content, uint64_t ahead) : stable(content, ahead), in(stable) {}

  StableSource stable;
  Reader in;
  Buffer bytes;
};

// Makes frames that state their size and carry a checksum.
class Encoder {
 public:
  explicit Encoder(int level) : context_(ZSTD_createCCtx(), ZSTD_freeCCtx) {
    if (!context_) throw std::bad_alloc();
    checked(ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_compressionLevel, level));
    checked(ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_checksumFlag, 1));
  }

  // Returns the frame's size.
  size_t append(ByteView content, Buffer& out) {
    const size_t most = ZSTD_compressBound(content.size());
    const size_t size = checked(
        ZSTD_compress2(context_.get(), out.room(most), most, content.data(), content.size()));
    out.extend(size);
    return size;
  }

 private:
  static size_t checked(size_t result) {
    if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation) throw std::bad_alloc();
    if (ZSTD_isError(result) != 0) throw std::runtime_error(ZSTD_getErrorName(result));
    return result;
  }

  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context_;
};

struct Compressor : Copier {
  Compressor(const Source& content, int level) : Copier(content, kBatchSize), encoder(level) {}

  Encoder encoder;
};

// Threads cut a batch of frames in turn, compress side by side, and claim their place in the file
// in the order of the content.
class Compression {
 public:
  Compression(const Snapshot& snapshot, const File& output, const CompressOptions& options,
              Progress& progress)
      : content_(snapshot.source()),
        output_(output),
        progress_(progress),
        cutter_(snapshot, options.frameSize) {}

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

  void finish() {
    const uint64_t end = table_.storedSize();
    output_.write(end, std::move(table_).write().view());
  }

 private:
  struct Frame {
    Span content;
    uint64_t storedSize = 0;
  };

  std::vector<Frame> cutBatch() {
    const std::scoped_lock lock(cutterMutex_);
    std::vector<Frame> batch;
    for (const uint64_t end = std::min(cut_ + kBatchSize, content_.size()); cut_ < end;) {
      batch.push_back({{cut_, cutter_.cutAfter(cut_)}});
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
    progress_.mark(table_.contentSize());
    return place;
  }

  const Source& content_;
  const File& output_;
  Progress& progress_;

  std::mutex cutterMutex_;
  FrameCutter cutter_;
  uint64_t cut_ = 0;

  std::mutex tableMutex_;
  std::condition_variable turn_;
  zstd::SeekTable table_;
  bool stopped_ = false;
};

}  // namespace

void compress(std::shared_ptr<const Source> content, const File& output,
              const CompressOptions& options, Progress& progress) {
  progress.setTotal(content->size());
  const Snapshot snapshot(std::move(content), {.path = options.path});
  Compression compression(snapshot, output, options, progress);
  inParallel<Compressor>(
      snapshot, options.threads, [&](Compressor& own) { return compression.step(own); },
      options.level);
  compression.finish();
}

void decompress(std::shared_ptr<const Source> content, const File& output, uint64_t threads,
                Progress& progress) {
  if (zstd::CompressedSource::of(*content) == nullptr)
    throw Error(code::kBadCompression, "this file is not compressed with zstd");
  const uint64_t size = content->size();
  const Snapshot snapshot(std::move(content), {.index = IndexMode::Unchecked});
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
  inParallel<Copier>(snapshot, threads, step, uint64_t{0});
}

}  // namespace cborseek
