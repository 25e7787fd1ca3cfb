#include "read/snapshot.hpp"

#include "storage/os/file.hpp"
#include "storage/zstd/compressed_source.hpp"

namespace cborseek {

Snapshot::Snapshot(Catalogue catalogue, const Snapshot* earlier)
    : Catalogue(std::move(catalogue)),
      itemsIndexed_(options().kind == FileKind::Sequence && (stated().positions || stated().pages)),
      startIndexed_(itemsIndexed_ || stated().checkpointed),
      definitions_(takeDictionary(earlier)) {
  const bool isSequence = options().kind == FileKind::Sequence;
  if (!isSequence && data().size() == 0)
    fail(code::kTruncated, "there is no value to read", data().begin);
  if (std::optional<References>& references = stated().references)
    definitions_.assume(data().begin, std::move(*references));
  startChecking();
  // An appender may cut an unsealed log's tail, so there the scan says what to watch.
  if (frame() || !isSequence) content().watch(data().end);
  items_ = findItems(earlier);
  if (!frame() && isSequence) definitions_.boundBy([this] { return items_->knownEnd(); });
}

Dictionary Snapshot::takeDictionary(const Snapshot* earlier) {
  if (std::optional<Dictionary>& dictionary = stated().dictionary) return std::move(*dictionary);
  return earlier != nullptr ? earlier->definitions_.copyDictionary() : Dictionary(data().begin);
}

bool Snapshot::upToDate() const {
  const File* file = content().plainFile();
  // Only a plain file grows.
  if (file == nullptr) return true;
  if (file->size() != content().size() || (pokeWatch_ && pokeWatch_->isBlind())) return false;
  try {
    content().check();
  } catch (const Error&) {
    return false;
  }
  // A frame or a torn tail can be replaced by records of the same size.
  return frame() ? frameUnchanged() : items_->knownEnd() == data().end;
}

void Snapshot::startChecking() {
  const auto* compressed = zstd::CompressedSource::of(content());
  if (!options().checked || (compressed != nullptr && compressed->checksItself())) return;
  if (const PageSums* sums = pageSums()) {
    const File* file = content().plainFile();
    const std::optional<StoredSums>& stored = sums->stored();
    if (file != nullptr && stored) pokeWatch_ = std::make_unique<PokeWatch>(*file, *sums, *stored);
    checked_ = std::make_unique<CheckedSource>(content(), *sums, pokeWatch_.get());
  } else if (const std::optional<Buffer> packed = loadExtension(kChecksumsExtension)) {
    std::optional<std::vector<CheckedBlock>> blocks = unpackBlocks(packed->view(), data());
    if (!blocks || blocks->empty()) return;
    blockSums_ = std::make_unique<BlockSums>(std::move(*blocks));
    checked_ = std::make_unique<CheckedSource>(content(), *blockSums_);
  }
}

std::unique_ptr<Items> Snapshot::findItems(const Snapshot* earlier) {
  const StableSource stable(content(), StableSource::kPeek);
  Reader in(stable, data().end);
  if (earlier != nullptr && !earlier->items().stillEndIn(in, nodes()))
    throw Error(code::kFileChanged, "the file has lost records since it was opened");

  if (AnchorPages* pages = stated().pages.get()) {
    if (!options().remote)
      pages->rebuildFrom([this](uint64_t position) { return offsetInPresentFile(position); });
    return std::make_unique<Items>(source(), data().end, *pages);
  }
  std::optional<PositionList>& positions = stated().positions;
  Items::Extent known =
      positions ? Items::Extent{std::move(*positions), data().end} : knownItems(earlier, in);
  watchForJoins(known, earlier);
  const ItemScanner::Rules rules{.unsealed = !frame(),
                                 .refuseFrames = !frame() && options().refusesJoins,
                                 .claimedDataEnd = claimedDataEnd()};
  return std::make_unique<Items>(source(), data().end, rules, std::move(known), itemsIndexed_);
}

// The items that need no scan: the checkpoint's or the earlier snapshot's, whichever go further.
Items::Extent Snapshot::knownItems(const Snapshot* earlier, Reader& data) const {
  Items::Extent known{PositionList(kScanStride), this->data().begin};
  if (startIndexed_ && (earlier == nullptr || checkpoint()->end() >= earlier->items().knownEnd()))
    known = {checkpoint()->positions(), checkpoint()->end()};
  else if (earlier != nullptr) known = earlier->items().copy();
  // What stopped the earlier scan may have been mended. If not, the scan meets it again.
  known.damage.reset();
  // If the last records are damaged, their checksum says so to whoever reads them.
  known.findLastItem(data, nodes());
  return known;
}

void Snapshot::watchForJoins(Items::Extent& known, const Snapshot* earlier) const {
  if (frame() || !options().checked) return known.uncheckedFrom.reset();
  known.uncheckedFrom = std::max(known.uncheckedFrom.value_or(data().begin),
                                 checkpoint() != nullptr ? checkpoint()->end() : 0);
  const bool endsWithTrailer = claimedDataEnd().value_or(data().end) < data().end;
  // An appender would have cut that frame off.
  const bool grewPastFrame = earlier != nullptr && earlier->frame() && earlier->frameUnchanged();
  known.seemsJoined = known.seemsJoined || endsWithTrailer || grewPastFrame;
}

// An append cuts the frame off, but its records stay where they are. So the file's new frame or
// checkpoint knows their offsets, or else a scan does. `AnchorPages` makes one call at a time.
uint64_t Snapshot::offsetInPresentFile(uint64_t position) {
  if (!present_) {
    present_ = despiteAppends([this] {
      const File* file = content().plainFile();
      return std::make_unique<const Snapshot>(
          loadWhole(file != nullptr ? reopened(*file) : sharedContent(), options()));
    });
  }
  const std::optional<Items::Anchor> anchor = present_->items().anchorFor(position);
  if (!anchor) throw Error(code::kFileChanged, "the file has lost records since it was opened");
  Reader in(source(), data().end);
  return skip(in, anchor->offset, position - anchor->position);
}

}  // namespace cborseek
