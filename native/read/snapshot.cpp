#include "read/snapshot.hpp"

#include "index/check.hpp"
#include "index/outline.hpp"
#include "read/mistaken_format.hpp"
#include "storage/file_source.hpp"
#include "storage/zstd/compressed_source.hpp"

namespace cborseek {
namespace {

constexpr uint64_t kIdentityBytes = 64;

Buffer identityOf(Reader& in, Span frame) {
  const uint64_t length = std::min(frame.size(), kIdentityBytes);
  Buffer identity;
  in.appendTo(identity, {frame.begin, frame.begin + length});
  in.appendTo(identity, {frame.end - length, frame.end});
  return identity;
}

[[noreturn]] void failChangedWhileOpening() {
  throw Error(code::kFileChanged, "the file changed while it was being opened");
}

}  // namespace

Snapshot::Snapshot(std::shared_ptr<const Source> source, const OpenOptions& options,
                   const Snapshot* earlier)
    : content_(std::move(source)),
      outlined_(options.remote ? std::make_unique<OutlinedSource>(*content_) : nullptr),
      options_(options),
      data_{options.begin, content_->size()},
      definitions_(earlier != nullptr ? earlier->definitions_.copyDictionary()
                                      : Dictionary(options.begin)) {
  if (data_.begin > data_.end)
    fail(code::kInvalidArgument, "`offset` lies past the end", data_.begin);

  const StableSource stable(frameSource(), StableSource::kPeek);
  Reader in(stable);
  locateFrame(in);
  std::optional<PositionList> stored;
  if (frame_) data_.end = frame_->span.begin;
  else locateCheckpoint(earlier);
  startChecking();
  if (frame_ && options.index != IndexMode::Ignore && !refusal_) stored = loadIndex(*frame_);
  if (!frame_ && !checkpoint_ && options.index != IndexMode::Unchecked)
    refuseMistakenFormat(in, data_.begin);

  const bool isSequence = options.kind == FileKind::Sequence;
  if (!isSequence && data_.size() == 0)
    fail(code::kTruncated, "there is no value to read", data_.begin);
  const bool paged = indexed_ && anchorPages_;
  itemsIndexed_ = isSequence && (stored || paged);
  // An appender may cut an unsealed log's tail, so there the scan says what to watch.
  if (frame_ || !isSequence) content_->watch(data_.end);

  if (paged) {
    items_ = std::make_unique<Items>(this->source(), data_.end, *anchorPages_);
    return;
  }
  const ItemScanner::Rules rules{.unsealed = !frame_,
                                 .refuseFrames = !frame_ && options.index == IndexMode::Verify,
                                 .claimedDataEnd = claimedDataEnd_};
  Items::Extent known = knownItems(earlier);
  if (stored) known = {std::move(*stored), data_.end};
  watchForJoins(known, earlier);
  items_ =
      std::make_unique<Items>(this->source(), data_.end, rules, std::move(known), itemsIndexed_);
  if (!frame_ && isSequence) definitions_.boundBy([this] { return items_->knownEnd(); });
}

bool Snapshot::upToDate() const {
  const File* file = content_->plainFile();
  // Only a plain file grows.
  if (file == nullptr) return true;
  if (file->size() != content_->size() || (pokeWatch_ && pokeWatch_->isBlind())) return false;
  try {
    content_->check();
  } catch (const Error&) {
    return false;
  }
  // A frame or a torn tail can be replaced by records of the same size.
  return frame_ ? frameUnchanged(*frame_) : items_->knownEnd() == data_.end;
}

void Snapshot::locateFrame(Reader& in) {
  try {
    frame_ = findFrame(in, data_.begin);
    if (!frame_) {
      claimedDataEnd_ = readTrailer(in, in.end());
      return;
    }
    frameIdentity_ = identityOf(in, frame_->span);
    extensions_ = readExtensionDirectory(in, *frame_);
  } catch (const Error& error) {
    if (error.code != code::kBadCompression) throw;
    // What comes before a damaged end can still be scanned.
    frame_.reset();
    refusal_ = error;
  }
}

void Snapshot::locateCheckpoint(const Snapshot* earlier) {
  if (data_.begin != 0) return;
  // A follower comes here at every look, so it loads the checkpoint only now and then.
  constexpr uint64_t kLeastGrowth = uint64_t{1} << 20;
  const uint64_t noted =
      earlier != nullptr && earlier->checkpoint_ ? earlier->checkpoint_->end() : 0;
  const bool recent = noted != 0 && data_.end - noted < std::max(kLeastGrowth, noted / 64);
  checkpoint_ = recent ? earlier->checkpoint_ : Checkpoint::find(options_.path, *content_);
  if (!checkpoint_) return;
  extensions_ = checkpoint_->extensions();
  if (recent || !usesCheckpoint()) return;
  try {
    definitions_.dictionary() = Dictionary::unpack(checkpoint_->dictionary(), checkpoint_->end());
  } catch (const Error&) {
    checkpoint_.reset();
    extensions_.clear();
  }
}

void Snapshot::startChecking() {
  const StableSource stable(frameSource(), StableSource::kScan);
  Reader in(stable);
  if (checkpoint_) pageSums_ = std::make_unique<PageSums>(checkpoint_, successorOfSums());
  try {
    const auto stored = frame_ ? StoredSums::find(in, *frame_, extensions_) : std::nullopt;
    if (frame_ && stored) {
      if (options_.remote) anchorPages_ = AnchorPages::find(in, *content_, *frame_, extensions_);
      const bool sound =
          anchorPages_ ? anchorPages_->vouchesFor(in, *frame_, extensions_, stored->data().begin)
                       : !options_.checked || stored->vouchesFor(in, *frame_, extensions_);
      // They outlive the index, unless it is their own start that is damaged.
      if (sound || stored->data().begin == data_.begin)
        pageSums_ = std::make_unique<PageSums>(*content_, *stored, successorOfSums());
      if (!sound) throw Error(code::kBadIndex, "it does not match its checksum");
    }
  } catch (const Error& error) {
    if (error.code == code::kFileChanged) throw;
    if (frame_ && !frameUnchanged(*frame_)) failChangedWhileOpening();
    refusal_ = error;
  }

  const auto* compressed = zstd::CompressedSource::of(*content_);
  if (!checksReads() || (compressed != nullptr && compressed->checksItself())) return;
  if (pageSums_) {
    const File* file = content_->plainFile();
    const std::optional<StoredSums>& stored = pageSums_->stored();
    if (file != nullptr && stored)
      pokeWatch_ = std::make_unique<PokeWatch>(*file, *pageSums_, *stored);
    checked_ = std::make_unique<CheckedSource>(*content_, *pageSums_, pokeWatch_.get());
  } else if (const std::optional<Buffer> packed = loadExtension(kChecksumsExtension)) {
    std::optional<std::vector<CheckedBlock>> blocks = unpackBlocks(packed->view(), data_);
    if (!blocks || blocks->empty()) return;
    blockSums_ = std::make_unique<BlockSums>(std::move(*blocks));
    checked_ = std::make_unique<CheckedSource>(*content_, *blockSums_);
  }
}

PageSums::Successor Snapshot::successorOfSums() const {
  const File* file = content_->plainFile();
  if (file == nullptr) return nullptr;
  return [this, file]() -> std::unique_ptr<PageSums> {
    const auto now = std::make_shared<const FileSource>(
        std::make_shared<const File>(file->handle()), FileSource::Mode::Read);
    std::unique_ptr<PageSums> sums;
    try {
      Reader in(*now);
      if (const std::optional<Frame> frame = findFrame(in, data_.begin)) {
        if (const auto stored = StoredSums::find(in, *frame, readExtensionDirectory(in, *frame)))
          sums = std::make_unique<PageSums>(*now, *stored, nullptr);
      } else if (const auto checkpoint = Checkpoint::find(options_.path, *now)) {
        sums = std::make_unique<PageSums>(checkpoint, nullptr);
      }
    } catch (const Error&) {
      return nullptr;
    }
    if (sums) sums->owner = now;
    return sums;
  };
}

std::optional<PositionList> Snapshot::loadIndex(const Frame& frame) {
  const StableSource stable(*content_, StableSource::kScan);
  Reader in(stable);
  std::optional<PositionList> items;
  try {
    if (options_.index == IndexMode::Borrow) {
      borrowed_ = content_->window(frame.span);
      const MemorySource held(borrowed_.bytes, borrowed_.begin);
      Reader whole(held);
      nodes_ = NodeTable::borrow(whole, frame);
    } else if (anchorPages_) {
      nodes_ = NodeTable(in, frame, anchorPages_->bytes());
    } else {
      nodes_ = NodeTable(in, frame, items);
    }
    indexed_ = true;

    Reader data(stable, data_.end);
    if (options_.index == IndexMode::Verify) {
      const StableSource checked(source(), StableSource::kScan);
      if (checked_) Reader(checked).stream(data_, [](ByteView /*passed*/) {});
      checkNodes(data, nodes_, data_.begin);
      if (items) checkItems(data, items->view(), data_);
    } else if (items && options_.index == IndexMode::Trust && !(pageSums_ && options_.checked)) {
      checkLastSpan(data, items->view(), data_.end);
    }
    loadDefinitions(in, frame);
    if (options_.index == IndexMode::Verify && options_.verifyExtensions != nullptr)
      options_.verifyExtensions(*this);
  } catch (const Error& error) {
    if (error.code == code::kFileChanged) throw;
    refusal_ = error;
    indexed_ = false;
    nodes_ = NodeTable();
    items.reset();
  }
  // What was copied is one frame only if no append came in between.
  if (!frameUnchanged(frame)) failChangedWhileOpening();
  return items;
}

// boring's check at open, which notices an index that belongs to other data.
void Snapshot::checkLastSpan(Reader& in, const Positions& items, uint64_t itemsEnd) const {
  uint64_t end = data_.begin;
  if (items.count != 0) {
    if (items.anchors[0] != data_.begin)
      throw Error(code::kBadIndex, "its first anchor is not at the first item");
    const uint64_t last = items.anchors.size() - 1;
    try {
      end = skip(in, nodes_, items.anchors[last], items.count - last * items.stride);
    } catch (const Error& error) {
      // Damaged compression says nothing against the index, which is the way around it.
      if (error.code == code::kBadCompression) return;
      throw;
    }
  }
  if (end != itemsEnd)
    throw Error(code::kBadIndex, "its last item does not end where the frame starts");
}

std::optional<Buffer> Snapshot::statedDictionary() const {
  return frame_->origin == 0 ? loadExtension(kDictionaryExtension) : std::nullopt;
}

void Snapshot::loadDefinitions(Reader& in, const Frame& frame) {
  if (options_.index == IndexMode::Verify) {
    Reader data(in.source(), data_.end);
    if (statedDictionary()) definitions_.dictionary().scanTo(data, data_.end);
    return checkDefinitions(data, definitions_);
  }
  if (const std::optional<Buffer> packed = statedDictionary())
    definitions_.dictionary() = Dictionary::unpack(packed->view(), data_.end);

  const std::optional<std::vector<StringPointer>> pointers = readPointerTable(in, frame);
  const std::optional<Buffer> keySets = loadExtension(kShapedMapsExtension);
  if (!pointers && !keySets) return;
  definitions_.assume(data_.begin,
                      References(pointers.value_or(std::vector<StringPointer>()),
                                 unpackKeySets(keySets.value_or(Buffer()).view(), frame.origin)));
}

void Snapshot::checkDefinitions(Reader& data, Definitions& found) const {
  const std::optional<Buffer> packed = statedDictionary();
  if (packed &&
      asText(found.dictionary().pack().value_or(Buffer()).view()) != asText(packed->view()))
    throw Error(code::kBadIndex, "the index's dictionary differs from the definitions in the data");

  Reader in(data.source());
  const std::optional<std::vector<StringPointer>> pointers = readPointerTable(in, *frame_);
  const std::optional<Buffer> keySets = loadExtension(kShapedMapsExtension);
  if (!pointers && !keySets) return;
  const std::shared_ptr<const References> scanned = found.references(data, data_.begin, true);
  if (pointers && (scanned->pointerTable() == nullptr || *scanned->pointerTable() != *pointers))
    throw Error(code::kBadIndex, "the index's string pointers differ from the strings in the data");
  if (keySets && scanned->keySets() != unpackKeySets(keySets->view(), frame_->origin))
    throw Error(code::kBadIndex, "the index's key sets differ from the shaped maps in the data");
}

Items::Extent Snapshot::knownItems(const Snapshot* earlier) const {
  Items::Extent known = earlier != nullptr ? earlier->items().copy()
                                           : Items::Extent{PositionList(kScanStride), data_.begin};
  const StableSource stable(*content_, StableSource::kPeek);
  Reader data(stable, data_.end);
  if (!known.findLastItem(data, nodes_))
    throw Error(code::kFileChanged, "the file has lost records since it was opened");
  // What stopped the earlier scan may have been mended. If not, the scan meets it again.
  known.damage.reset();
  if (usesCheckpoint() && checkpoint_->end() > known.end) {
    known = {checkpoint_->positions(), checkpoint_->end()};
    // If its last records are damaged, their checksum says so to whoever reads them.
    known.findLastItem(data, nodes_);
  }
  return known;
}

void Snapshot::watchForJoins(Items::Extent& known, const Snapshot* earlier) const {
  if (frame_ || !checksReads()) return known.uncheckedFrom.reset();
  known.uncheckedFrom =
      std::max(known.uncheckedFrom.value_or(data_.begin), checkpoint_ ? checkpoint_->end() : 0);
  const bool endsWithTrailer = claimedDataEnd_ && *claimedDataEnd_ < data_.end;
  // An appender would have cut that frame off.
  const bool grewPastFrame =
      earlier != nullptr && earlier->frame_ && earlier->frameUnchanged(*earlier->frame_);
  known.seemsJoined = known.seemsJoined || endsWithTrailer || grewPastFrame;
}

bool Snapshot::frameUnchanged(const Frame& frame) const {
  if (content_->plainFile() == nullptr) return true;
  const StableSource stable(*content_, kIdentityBytes);
  Reader in(stable);
  try {
    return asText(identityOf(in, frame.span).view()) == asText(frameIdentity_.view());
  } catch (const Error& error) {
    if (error.code != code::kFileChanged) throw;
    return false;
  }
}

std::optional<Buffer> Snapshot::loadExtension(ExtensionId id) const {
  const std::optional<Span> stored = id.in(extensions_);
  if (!stored) return {};
  if (checkpoint_) return checkpoint_->loadExtension(id.name);
  const StableSource stable(*content_, StableSource::kScan);
  Buffer bytes;
  try {
    Reader(stable).appendTo(bytes, *stored);
  } catch (const Error& error) {
    if (error.code != code::kBadCompression) throw;
    return {};
  }
  if (!frame_ || !frameUnchanged(*frame_))
    throw Error(code::kFileChanged, "the file changed while its index was being read");
  return bytes;
}

}  // namespace cborseek
