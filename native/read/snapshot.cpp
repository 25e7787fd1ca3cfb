#include "read/snapshot.hpp"

#include "index/check.hpp"
#include "read/mistaken_format.hpp"
#include "storage/os/file.hpp"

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

std::optional<Kind> kindOfLast(Reader& in, const Positions& items) {
  if (items.count == 0) return {};
  const uint64_t last = items.count - 1;
  const uint64_t offset = skip(in, items.anchors[last / items.stride], last % items.stride);
  return static_cast<Kind>(in.byte(offset) >> 5);
}

}  // namespace

Snapshot::Snapshot(std::shared_ptr<const Source> source, const OpenOptions& options,
                   const Snapshot* earlier)
    : source_(std::move(source)),
      options_(options),
      data_{options.begin, source_->size()},
      definitions_(earlier != nullptr ? earlier->definitions_.copyDictionary()
                                      : Dictionary(options.begin)) {
  if (data_.begin > data_.end)
    fail(code::kInvalidArgument, "`offset` lies past the end", data_.begin);

  const StableSource stable(*source_, StableSource::kPeek);
  Reader in(stable);
  locateFrame(in);
  std::optional<PositionList> stored;
  if (frame_) {
    data_.end = frame_->span.begin;
    if (options.index != IndexMode::Ignore) stored = loadIndex(*frame_);
  } else if (options.index != IndexMode::Unchecked) {
    refuseMistakenFormat(in, data_.begin);
  }

  const bool isSequence = options.kind == FileKind::Sequence;
  if (!isSequence && data_.size() == 0)
    fail(code::kTruncated, "there is no value to read", data_.begin);
  itemsIndexed_ = isSequence && stored.has_value();
  // An appender may cut an unsealed log's tail, so there the scan says what to watch.
  if (frame_ || !isSequence) source_->watch(data_.end);

  const ItemScanner::Rules rules{.unsealed = !frame_,
                                 .refuseFrames = !frame_ && options.index == IndexMode::Verify};
  Items::Extent known = knownItems(earlier);
  if (stored) known = {std::move(*stored), data_.end, {}, 0};
  items_ = std::make_unique<Items>(*source_, data_.end, rules, std::move(known), itemsIndexed_);
  if (!frame_ && isSequence) definitions_.boundBy([this] { return items_->knownEnd(); });
}

bool Snapshot::upToDate() const {
  const File* file = source_->plainFile();
  // Only a plain file grows.
  if (file == nullptr) return true;
  if (file->size() != source_->size()) return false;
  try {
    source_->check();
  } catch (const Error&) {
    return false;
  }
  // A frame or a torn tail can be replaced by records of the same size.
  return frame_ ? frameUnchanged(*frame_) : items_->knownEnd() == data_.end;
}

void Snapshot::locateFrame(Reader& in) {
  try {
    frame_ = findFrame(in, data_.begin);
    if (!frame_) return;
    frameIdentity_ = identityOf(in, frame_->span);
    extensions_ = readExtensionDirectory(in, *frame_);
  } catch (const Error& error) {
    if (error.code != code::kBadCompression) throw;
    // What comes before a damaged end can still be scanned.
    frame_.reset();
    refusal_ = error;
  }
}

std::optional<PositionList> Snapshot::loadIndex(const Frame& frame) {
  const StableSource stable(*source_, StableSource::kScan);
  Reader in(stable);
  std::optional<PositionList> items;
  try {
    if (options_.index == IndexMode::Borrow) {
      borrowed_ = source_->window(frame.span);
      const MemorySource held(borrowed_.bytes, borrowed_.begin);
      Reader whole(held);
      nodes_ = NodeTable::borrow(whole, frame);
    } else {
      nodes_ = NodeTable(in, frame, items);
    }
    indexed_ = true;

    Reader data(stable, data_.end);
    if (options_.index == IndexMode::Verify) {
      checkNodes(data, nodes_, data_.begin);
      if (items) checkItems(data, items->view(), data_);
    } else if (items && options_.index == IndexMode::Trust) {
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
  if (!frameUnchanged(frame))
    throw Error(code::kFileChanged, "the file changed while it was being opened");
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
  if (earlier == nullptr) return {PositionList(kScanStride), data_.begin, {}, 0};
  Items::Extent known = earlier->items().copy();
  try {
    const StableSource stable(*source_, StableSource::kPeek);
    Reader data(stable, data_.end);
    checkLastSpan(data, known.positions.view(), known.end);
    known.lastKind = kindOfLast(data, known.positions.view());
  } catch (const Error&) {
    throw Error(code::kFileChanged, "the file has lost records since it was opened");
  }
  // What stopped the earlier scan may have been mended. If not, the scan meets it again.
  known.damage.reset();
  return known;
}

bool Snapshot::frameUnchanged(const Frame& frame) const {
  const StableSource stable(*source_, kIdentityBytes);
  Reader in(stable);
  try {
    return asText(identityOf(in, frame.span).view()) == asText(frameIdentity_.view());
  } catch (const Error& error) {
    if (error.code != code::kFileChanged) throw;
    return false;
  }
}

std::optional<Buffer> Snapshot::loadExtension(ExtensionId id) const {
  const auto entry = extensions_.find(id.name);
  if (entry == extensions_.end() || entry->second.version != id.version) return {};
  const StableSource stable(*source_, StableSource::kScan);
  Buffer bytes;
  try {
    Reader(stable).appendTo(bytes, entry->second.bytes);
  } catch (const Error& error) {
    if (error.code != code::kBadCompression) throw;
    return {};
  }
  if (!frame_ || !frameUnchanged(*frame_))
    throw Error(code::kFileChanged, "the file changed while its index was being read");
  return bytes;
}

}  // namespace cborseek
