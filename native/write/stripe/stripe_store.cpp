#include "write/stripe/stripe_store.hpp"

#include <system_error>

#include "index/stripe/packing.hpp"
#include "storage/file_source.hpp"

namespace cborseek {
namespace {

// Pieces of up to this many bytes are not worth a file of their own.
constexpr uint64_t kFewBytes = uint64_t{4} << 20;
// Far below what any decoder allows a byte string.
constexpr uint64_t kEnoughInExtension = uint64_t{32} << 20;

Extent inMemory(Buffer bytes) {
  const uint64_t size = bytes.size();
  return {std::make_shared<const MemorySource>(std::move(bytes)), {0, size}};
}

}  // namespace

void StripeStore::add(BuiltStripe stripe) {
  bytes_ += stripe.pieces.size();
  heldBytes_ += stripe.pieces.size();
  stripes_.push_back({std::move(stripe.head), inMemory(std::move(stripe.pieces))});
  if (heldBytes_ > kFewBytes && !neighbour_.empty()) spill();
}

void StripeStore::spill() {
  try {
    if (!scratch_)
      scratch_ = File::createScratch(std::u8string(neighbour_.begin(), neighbour_.end()));
    const uint64_t bytes = heldBytes_;
    moveTo(scratch_, firstHeld_, scratchBytes_);
    scratchBytes_ += bytes;
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): they stay in memory.
  }
}

// The store stays unchanged unless every piece is written.
void StripeStore::moveTo(const std::shared_ptr<const File>& file, size_t first, uint64_t offset) {
  uint64_t end = offset;
  for (const Kept& stripe : std::span(stripes_).subspan(first)) {
    const StableSource stable(*stripe.pieces.source, StableSource::kScan);
    Reader(stable).stream(stripe.pieces.bytes, [&](ByteView bytes) {
      file->write(std::exchange(end, end + bytes.size()), bytes);
    });
  }
  const auto source = std::make_shared<const FileSource>(file, end, FileSource::Mode::Read);
  for (Kept& stripe : std::span(stripes_).subspan(first)) {
    stripe.pieces = {source, {offset, offset + stripe.pieces.bytes.size()}};
    offset = stripe.pieces.bytes.end;
  }
  firstHeld_ = size();
  heldBytes_ = 0;
}

void StripeStore::adoptOutside(const Stripes& stored) {
  insideAt_ = stored.state().insideAt;
  const std::span<const StripeHead> heads = stored.heads().first(stored.state().outside);
  uint64_t total = 0;
  size_t last = 0;
  for (size_t stripe = 0; stripe < heads.size(); ++stripe) {
    if (!heads[stripe].isFull()) return;
    total += heads[stripe].pieceBytes();
    if (!heads[stripe].pieces.empty()) last = stripe;
  }
  // The file is written in order, and never synced, so it is the end that a crash takes.
  const auto isThere = [&](const StripePiece& piece) {
    return stored.load(last, piece).has_value();
  };
  if (total == 0 || !std::ranges::all_of(heads[last].pieces, isThere)) return;

  side_ = stored.sideFile();
  const auto source = std::make_shared<const FileSource>(side_, total, FileSource::Mode::Read);
  for (const StripeHead& head : heads) {
    stripes_.push_back({head, {source, {bytes_, bytes_ + head.pieceBytes()}}});
    bytes_ += head.pieceBytes();
  }
  firstHeld_ = size();
  listAsOutside();
}

void StripeStore::moveOut(std::shared_ptr<const File> side) {
  const bool goesOn = isSideFile(*side);
  moveTo(side, goesOn ? outside_ : 0, goesOn ? outsideBytes_ : 0);
  side_ = std::move(side);
  listAsOutside();
  scratch_.reset();
  scratchBytes_ = 0;
}

void StripeStore::listAsOutside() {
  for (; outside_ < size(); ++outside_) stripes_[outside_].head.pack(outsideDirectory_);
  outsideBytes_ = bytes_;
}

bool StripeStore::prefersOutside(uint64_t dataEnd) const {
  return outsideBytes_ > kFewBytes && dataEnd - insideAt_ < outsideBytes_ && !side_->unlinked();
}

void StripeStore::describe(std::vector<Extension>& extensions, const BuiltStripe* last,
                           uint64_t dataEnd, const StripePlacing& placing) const {
  StripeDirectory directory{coverage_, {}};
  std::vector<std::vector<Extent>> extents;
  bool isThinned = false;
  const auto list = [&](const StripeHead& head, const Extent& pieces) {
    StripeHead& kept = directory.heads.emplace_back(StripeHead{head.blocks, head.paths, {}});
    std::vector<Extent>& own = extents.emplace_back();
    uint64_t offset = pieces.bytes.begin;
    for (const StripePiece& piece : head.pieces) {
      const Extent extent{pieces.source, {offset, offset + piece.size}};
      offset += piece.size;
      if (placing.keeps && !placing.keeps(head, piece, extent)) {
        isThinned = true;
        continue;
      }
      kept.pieces.push_back(piece);
      own.push_back(extent);
    }
  };
  // Another program may have cut the side file, which must not keep the log from being sealed.
  const bool isSideWhole = !side_ || side_->size() >= outsideBytes_;
  for (size_t stripe = 0; stripe < size(); ++stripe) {
    const auto& [head, pieces] = stripes_[stripe];
    list(stripe < outside_ && !isSideWhole ? StripeHead::bare(head.blocks) : head, pieces);
  }
  if (last != nullptr) list(last->head, inMemory(last->pieces));
  if (isThinned) extensions.push_back(kThinnedExtension.with({}));
  const auto isBare = [](const StripeHead& head) { return head.pieces.empty(); };
  if (coverage_ == Coverage() && std::ranges::all_of(directory.heads, isBare)) return;

  Buffer packed;
  coverage_.pack(packed);
  for (const StripeHead& head : directory.heads) head.pack(packed);
  appendOwnHash(packed);
  extensions.push_back(kStripesExtension.with(std::move(packed)));

  const StripeState state =
      placing.staysOutside ? StripeState{outside_, insideAt_} : StripeState{0, dataEnd};
  store(extensions
            .emplace_back(kStripeStateExtension.reserving(sizeof state + directory.heads.size()))
            .bytes.data(),
        state);

  size_t count = 0;
  uint64_t filled = kEnoughInExtension;
  directory.inFrameOrder(state.outside, [&](size_t stripe, size_t piece) {
    const Extent& extent = extents[stripe][piece];
    if (filled + extent.bytes.size() > kEnoughInExtension) {
      extensions.push_back(
          {std::string(kPiecesPrefix) + std::to_string(count++), kPiecesVersion, {}});
      filled = 0;
    }
    extensions.back().extents.push_back(extent);
    filled += extent.bytes.size();
  });
}

}  // namespace cborseek
