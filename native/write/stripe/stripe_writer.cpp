#include "write/stripe/stripe_writer.hpp"

#include "index/guard.hpp"
#include "storage/file_source.hpp"
#include "write/stripe/stripe_build.hpp"

namespace cborseek {
namespace {

// A stripe with fewer records than this has large ones, which have too little in common.
constexpr uint64_t kFewRecords = 64;
// Each stripe that is being built holds several megabytes.
constexpr size_t kMostJobs = 3;

ReadData readerOf(std::shared_ptr<const File> file, Buffer first, uint64_t firstAt) {
  return [file = std::move(file), first = std::move(first), firstAt](Span span, Buffer& out) {
    uint8_t* bytes = out.extend(span.size());
    if (file->read(span.begin, {bytes, span.size()}) != span.size()) failFileChanged();
    for (uint64_t at = std::max(firstAt, span.begin);
         at < std::min(firstAt + first.size(), span.end); ++at)
      bytes[at - span.begin] = first.data()[at - firstAt];
  };
}

ReadData readerOf(Buffer held, uint64_t origin) {
  return [held = std::make_shared<const Buffer>(std::move(held)), origin](Span span, Buffer& out) {
    out.append(held->view().subspan(span.begin - origin, span.size()));
  };
}

}  // namespace

StripeWriter::StripeWriter(Coverage coverage, DataHome home, uint64_t begin)
    : coverage_(std::move(coverage)),
      home_(std::move(home)),
      isStopped_(!coverage_.isAutomatic && !coverage_.namesPaths()),
      store_(coverage_, home_.neighbour),
      open_{{0, 0}, {begin, begin}},
      before_(begin) {
  for (const std::string& path : coverage_.fields) FieldSet().add(path);
  for (const std::string& path : coverage_.words) FieldSet().add(path);
}

void StripeWriter::resume(const Snapshot& log, uint64_t end) {
  if (isStopped_) return;
  const Stripes stored(log);
  const Dictionary dictionary = log.definitions().copyDictionary();
  before_ = dictionary;
  const bool isSame = stored.coverage() == coverage_ && !kThinnedExtension.in(log.extensions());
  if (isSame) store_.adoptOutside(stored);
  if (store_.size() != 0) open_ = store_[store_.size() - 1].blocks.back().next();

  // A stripe is built from bytes that nothing checks, so they are checked here.
  const StableSource stable(log.source(), StableSource::kScan);
  Reader in(stable, end);
  try {
    for (size_t number = store_.size(); number < stored.heads().size(); ++number) {
      const StripeHead& head = stored.heads()[number];
      const bool isAdopted = isSame && adopt(stored, number);
      if (!isAdopted || !head.isFull()) {
        in.stream(head.bytes(), [&](ByteView bytes) {
          if (!home_.file) held_.append(bytes);
        });
        blocks_ = head.blocks;
      }
      open_ = head.blocks.back().next();
      if (!isAdopted && head.isFull()) endStripe(dictionary);
      if (head.isFull()) continue;
      if (!blocks_.back().full()) {
        open_ = blocks_.back();
        blocks_.pop_back();
      }
      break;
    }
    while (open_.bytes.end < end) add(in, {open_.bytes.end, skip(in, open_.bytes.end)}, dictionary);
  } catch (const Error& error) {
    if (error.code == code::kFileChanged) throw;
    isStopped_ = true;
  }
  store(true);
}

bool StripeWriter::adopt(const Stripes& stored, size_t number) {
  BuiltStripe stripe{stored.heads()[number], {}};
  for (const StripePiece& piece : stored.heads()[number].pieces) {
    const std::optional<Buffer> bytes = stored.load(number, piece);
    if (!bytes) return false;
    stripe.pieces.append(bytes->view());
  }
  // A poke may have voided it.
  if (stripe.pieces.empty() && stripe.head.items().size() >= kFewRecords) return false;
  if (stripe.pieces.empty() && coverage_.namesPaths()) return false;
  if (stripe.head.isFull()) store(true).add(std::move(stripe));
  else last_ = std::move(stripe);
  return true;
}

void StripeWriter::expect(ByteView items, uint64_t offset) {
  if (!first_.empty()) return;
  first_.append(items.first(std::min(items.size(), kGuard.size())));
  firstAt_ = offset;
}

void StripeWriter::endBlock(const Dictionary& dictionary) {
  blocks_.push_back(std::exchange(open_, open_.next()));
  if (StripeHead::areFull(blocks_)) endStripe(dictionary);
}

void StripeWriter::endStripe(const Dictionary& dictionary) {
  const size_t size = held_.size();
  jobs_.push_back(jobFor(blocks_, dictionary, std::exchange(held_, {})));
  jobs_.back()->startOnPool();
  held_.room(std::min<size_t>(size + size / 8, StripeHead::kEnoughBytes));
  blocks_.clear();
  before_ = dictionary;
  last_.reset();
  store(false);
}

std::unique_ptr<StripeJob> StripeWriter::jobFor(const std::vector<Block>& blocks,
                                                const Dictionary& dictionary, Buffer held) const {
  const Span bytes{blocks.front().bytes.begin, blocks.back().bytes.end};
  if (blocks.back().items.end - blocks.front().items.begin < kFewRecords && !coverage_.namesPaths())
    return std::make_unique<StripeJob>(nullptr, blocks);
  // One whose ids change their meaning has forgotten what they meant, so the job learns that again.
  const bool isComplete = dictionary.pack().has_value() && dictionary.scanned() >= bytes.end;
  Dictionary known = isComplete ? dictionary : before_;
  known.skipTo(bytes.begin);
  ReadData read =
      home_.file ? readerOf(home_.file, first_, firstAt_) : readerOf(std::move(held), bytes.begin);
  return std::make_unique<StripeJob>(
      std::make_unique<StripeBuild>(blocks, coverage_, std::move(known), std::move(read)), blocks);
}

StripeStore& StripeWriter::store(bool waits) {
  for (; !jobs_.empty() && (waits || jobs_.size() > kMostJobs || jobs_.front()->isDone());
       jobs_.pop_front())
    store_.add(jobs_.front()->finish());
  return store_;
}

void StripeWriter::finish(const Dictionary& dictionary) {
  std::vector<Block> blocks = blocks_;
  if (open_.items.size() != 0) blocks.push_back(open_);
  if (!isStopped_ && !blocks.empty()) {
    const uint64_t rest =
        open_.bytes.end - (last_ ? last_->head.bytes().end : blocks.front().bytes.begin);
    // A small append leaves the last stripe as it is, and a small log has none.
    const bool canWait = (last_ || blocks.front().items.begin == 0) && !coverage_.namesPaths();
    if (rest >= (canWait ? kFewDataBytes : 1)) last_ = jobFor(blocks, dictionary, held_)->finish();
  }
  store(true);
}

void StripeWriter::describe(std::vector<Extension>& extensions, const Dictionary& dictionary,
                            const StripePlacing& placing) {
  finish(dictionary);
  store_.describe(extensions, last_ ? &*last_ : nullptr, open_.bytes.end, placing);
}

}  // namespace cborseek
