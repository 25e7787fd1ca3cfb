#include "tools/compress/sizing.hpp"

#include "cbor/value/roles.hpp"
#include "tools/compress/encoder.hpp"
#include "write/recipe.hpp"

namespace cborseek {
namespace {

// Gives each stripe the same share of what its records have compressed to.
class PieceBudget {
 public:
  PieceBudget(Coverage coverage, double ratio, int level)
      : coverage_(std::move(coverage)), ratio_(ratio), encoder_(level) {}

  bool keeps(const StripeHead& head, const StripePiece& piece, const Extent& extent) {
    // With the checksums and the anchors, the index then takes up to 15%.
    constexpr double kShare = 0.11;
    if (&piece == head.pieces.data())
      left_ = static_cast<uint64_t>(static_cast<double>(head.bytes().size()) * ratio_ * kShare);
    const std::string& path = head.paths[piece.path].text;
    const bool isNamed =
        std::ranges::binary_search(coverage_.fields, path) || RolePath::parse(path);
    if (piece.kind == PieceKind::WordFilter ||
        (isNamed && (piece.kind == PieceKind::Summary || piece.kind == PieceKind::ValueFilter)))
      return true;
    // A look-up decompresses a frame, beside which skipping a few records is nothing.
    if (piece.kind == PieceKind::Sizes) return false;
    const StableSource stable(*extent.source, 0);
    const uint64_t size =
        encoder_.sizeOf(Reader(stable).read(extent.bytes.begin, extent.bytes.size()));
    if (size > left_) return false;
    left_ -= size;
    return true;
  }

 private:
  const Coverage coverage_;
  const double ratio_;
  FrameEncoder encoder_;
  uint64_t left_ = 0;
};

}  // namespace

uint64_t frameSizeFor(const Snapshot& file, int level) {
  constexpr uint64_t kEnoughStored = uint64_t{32} << 10;
  constexpr uint64_t kLeast = uint64_t{32} << 10;
  constexpr uint64_t kMost = uint64_t{1} << 20;
  constexpr uint64_t kMostSamples = 4;
  const Span data = file.data();
  const StableSource stable(file.source(), 0);
  Reader in(stable);
  // The higher levels are slow, and give much the same ratio.
  FrameEncoder encoder(std::min(level, ZSTD_CLEVEL_DEFAULT));
  uint64_t size = kLeast;
  for (; size < std::min(kMost, data.size()); size *= 2) {
    const uint64_t samples = std::min(kMostSamples, data.size() / size);
    uint64_t stored = 0;
    for (uint64_t sample = 0; sample < samples; ++sample)
      stored += encoder.sizeOf(in.read(data.begin + sample * (data.size() / samples), size));
    if (stored >= samples * kEnoughStored) break;
  }
  return size;
}

std::unique_ptr<FrameDraft> thinnedFrame(const Snapshot& log, uint64_t storedBytes, int level) {
  if (!log.itemsIndexed() || log.pageSums() == nullptr || log.frame()->origin != 0 ||
      log.data().size() < StripeWriter::kFewDataBytes)
    return nullptr;
  // A log from before stripes gets them now, but not one that was asked to keep none.
  if (Stripes::areIn(log) && Stripes(log).heads().empty()) return nullptr;
  PieceBudget budget(coverageOf(log),
                     static_cast<double>(storedBytes) / static_cast<double>(log.data().size()),
                     level);
  return resumeBuilder(recipeOf(log), log)
      ->frame({.keeps = std::bind_front(&PieceBudget::keeps, &budget)});
}

std::unique_ptr<FrameDraft> restoredFrame(const Snapshot& log, const File& plain,
                                          const std::string& plainPath) {
  Recipe recipe = recipeOf(log);
  recipe.home = {std::make_shared<const File>(plain.handle()), plainPath};
  return resumeBuilder(recipe, log)->frame();
}

}  // namespace cborseek
