#include "read/catalogue.hpp"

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

PageSums::Successor successorOfSums(const File* file, const OpenOptions& options) {
  if (file == nullptr) return nullptr;
  return [file, begin = options.begin, path = options.path]() -> std::unique_ptr<PageSums> {
    const std::shared_ptr<const Source> now = reopened(*file);
    std::unique_ptr<PageSums> sums;
    try {
      Reader in(*now);
      if (const std::optional<Frame> frame = findFrame(in, begin)) {
        if (const auto stored = StoredSums::find(in, *frame, readExtensionDirectory(in, *frame)))
          sums = std::make_unique<PageSums>(*now, *stored, nullptr);
      } else if (const auto checkpoint = Checkpoint::find(path, *now)) {
        sums = std::make_unique<PageSums>(checkpoint, nullptr);
      }
    } catch (const Error&) {
      return nullptr;
    }
    if (sums) sums->owner = now;
    return sums;
  };
}

}  // namespace

std::shared_ptr<const Source> reopened(const File& file) {
  return std::make_shared<const FileSource>(std::make_shared<const File>(file.handle()),
                                            FileSource::Mode::Read);
}

Catalogue Catalogue::load(Content content, const OpenOptions& options, const Catalogue* earlier) {
  Catalogue found(std::move(content), options, earlier);
  found.adoptCheckpoint(earlier);
  found.locateSums(true);
  found.loadIndex([&](Reader& in, const Frame& frame) {
    std::optional<PositionList>& positions = found.stated_.positions;
    const AnchorPages* pages = found.stated_.pages.get();
    found.nodes_ =
        pages != nullptr ? NodeTable(in, frame, pages->bytes()) : NodeTable(in, frame, positions);
    // A refresh needs the last page after an append has cut the frame off.
    if (pages != nullptr && !options.remote) pages->loadLast();
    if (positions && !(found.pageSums_ && options.checked))
      found.checkLastSpan(in, positions->view());
  });
  found.refuseMistakenFormat();
  return found;
}

Catalogue Catalogue::loadWhole(Content content, const OpenOptions& options) {
  OpenOptions hashing = options;
  hashing.checked = true;
  Catalogue found(std::move(content), hashing, nullptr);
  found.adoptCheckpoint(nullptr);
  found.locateSums(false);
  found.loadIndex([&](Reader& in, const Frame& frame) {
    found.nodes_ = NodeTable(in, frame, found.stated_.positions);
  });
  found.options_ = options;
  return found;
}

Catalogue Catalogue::borrow(Content content, const OpenOptions& options) {
  Catalogue found(std::move(content), options, nullptr);
  found.adoptCheckpoint(nullptr);
  found.locateSums(false);
  found.loadIndex([&](Reader& /*in*/, const Frame& frame) {
    found.borrowed_ = found.content_->window(frame.span);
    const MemorySource held(found.borrowed_.bytes, found.borrowed_.begin);
    Reader whole(held);
    found.nodes_ = NodeTable::borrow(whole, frame);
  });
  found.refuseMistakenFormat();
  return found;
}

Catalogue Catalogue::withoutIndex(Content content, const OpenOptions& options,
                                  const Catalogue* earlier, std::optional<Error> refusal) {
  Catalogue found(std::move(content), options, earlier);
  found.locateSums(false);
  if (refusal) found.refusal_ = std::move(refusal);
  found.refuseMistakenFormat();
  return found;
}

Catalogue::Catalogue(Content content, const OpenOptions& options, const Catalogue* earlier)
    : content_(std::move(content)),
      outlined_(options.remote ? std::make_unique<OutlinedSource>(*content_) : nullptr),
      options_(options),
      data_{options.begin, content_->size()} {
  if (data_.begin > data_.end)
    fail(code::kInvalidArgument, "`offset` lies past the end", data_.begin);
  locateFrame();
  if (frame_) data_.end = frame_->span.begin;
  else locateCheckpoint(earlier);
}

void Catalogue::locateFrame() {
  const StableSource stable(frameSource(), StableSource::kPeek);
  Reader in(stable);
  try {
    frame_ = findFrame(in, data_.begin);
    if (!frame_) {
      claimedDataEnd_ = readTrailer(in, in.end());
      return;
    }
    if (const auto* compressed = zstd::CompressedSource::of(*content_))
      compressed->noteIndexAt(frame_->span.begin);
    frameIdentity_ = identityOf(in, frame_->span);
    extensions_ = readExtensionDirectory(in, *frame_);
  } catch (const Error& error) {
    if (error.code != code::kBadCompression) throw;
    // What comes before a damaged end can still be scanned.
    frame_.reset();
    refusal_ = error;
  }
}

void Catalogue::locateCheckpoint(const Catalogue* earlier) {
  if (data_.begin != 0) return;
  // A follower comes here at every look, so it loads the checkpoint only now and then.
  constexpr uint64_t kLeastGrowth = uint64_t{1} << 20;
  const uint64_t noted =
      earlier != nullptr && earlier->checkpoint_ ? earlier->checkpoint_->end() : 0;
  const bool recent = noted != 0 && data_.end - noted < std::max(kLeastGrowth, noted / 64);
  checkpoint_ = recent ? earlier->checkpoint_ : Checkpoint::find(options_.path, *content_);
  if (checkpoint_) extensions_ = checkpoint_->extensions();
}

void Catalogue::adoptCheckpoint(const Catalogue* earlier) {
  if (!checkpoint_ || options_.kind != FileKind::Sequence) return;
  try {
    // Otherwise the earlier snapshot has this dictionary, and what it has scanned since.
    if (earlier == nullptr || earlier->checkpoint_ != checkpoint_)
      stated_.dictionary = Dictionary::unpack(checkpoint_->dictionary(), checkpoint_->end());
    stated_.checkpointed = true;
  } catch (const Error&) {
    checkpoint_.reset();
    extensions_.clear();
  }
}

// The hash of the frame stands with the sums, so this is also where a damaged frame is refused.
void Catalogue::locateSums(bool paging) {
  const PageSums::Successor successor = successorOfSums(content_->plainFile(), options_);
  if (checkpoint_) pageSums_ = std::make_unique<PageSums>(checkpoint_, successor);
  if (!frame_) return;
  const StableSource stable(frameSource(), StableSource::kScan);
  Reader in(stable);
  try {
    const std::optional<StoredSums> stored = StoredSums::find(in, *frame_, extensions_);
    if (!stored) return;
    if (paging) stated_.pages = AnchorPages::find(in, *content_, *frame_, extensions_);
    const bool sound =
        stated_.pages ? stated_.pages->vouchesFor(in, *frame_, extensions_, stored->data().begin)
                      : !options_.checked || stored->vouchesFor(in, *frame_, extensions_);
    // The checksums remain usable when the index is refused, unless their own start is damaged.
    if (sound || stored->data().begin == data_.begin)
      pageSums_ = std::make_unique<PageSums>(*content_, *stored, successor);
    if (!sound) throw Error(code::kBadIndex, "it does not match its checksum");
  } catch (const Error& error) {
    if (error.code == code::kFileChanged) throw;
    if (!frameUnchanged()) failChangedWhileOpening();
    refusal_ = error;
    stated_ = {};
  }
}

void Catalogue::refuseMistakenFormat() const {
  if (frame_ || checkpoint_) return;
  const StableSource stable(frameSource(), StableSource::kPeek);
  Reader in(stable);
  cborseek::refuseMistakenFormat(in, data_.begin);
}

template <class LoadNodes>
void Catalogue::loadIndex(LoadNodes loadNodes) {
  if (!frame_ || refusal_) return;
  const StableSource stable(*content_, StableSource::kScan);
  Reader in(stable);
  try {
    loadNodes(in, *frame_);
    loadDefinitions(in);
    indexed_ = true;
  } catch (const Error& error) {
    if (error.code == code::kFileChanged) throw;
    refusal_ = error;
    nodes_ = NodeTable();
    stated_ = {};
  }
  // What was copied is one frame only if no append came in between.
  if (!frameUnchanged()) failChangedWhileOpening();
}

// boring's check at open, which notices an index that belongs to other data.
void Catalogue::checkLastSpan(Reader& in, const Positions& items) const {
  uint64_t end = data_.begin;
  if (items.count != 0) {
    if (items.anchors[0] != data_.begin)
      throw Error(code::kBadIndex, "its first anchor is not at the first item");
    const uint64_t last = items.anchors.size() - 1;
    Reader data(in.source(), data_.end);
    try {
      end = skip(data, nodes_, items.anchors[last], items.count - last * items.stride);
    } catch (const Error& error) {
      // Damaged compression says nothing against the index, which is the way around it.
      if (error.code == code::kBadCompression) return;
      throw;
    }
  }
  if (end != data_.end)
    throw Error(code::kBadIndex, "its last item does not end where the frame starts");
}

std::optional<Buffer> Catalogue::statedDictionary() const {
  return frame_ && frame_->origin == 0 ? loadExtension(kDictionaryExtension) : std::nullopt;
}

void Catalogue::loadDefinitions(Reader& in) {
  if (!frame_) return;
  if (const std::optional<Buffer> packed = statedDictionary())
    stated_.dictionary = Dictionary::unpack(packed->view(), data_.end);

  const std::optional<std::vector<StringPointer>> pointers = readPointerTable(in, *frame_);
  const std::optional<Buffer> keySets = loadExtension(kShapedMapsExtension);
  if (!pointers && !keySets) return;
  stated_.references.emplace(pointers.value_or(std::vector<StringPointer>()),
                             unpackKeySets(keySets.value_or(Buffer()).view(), frame_->origin));
}

bool Catalogue::frameUnchanged() const {
  if (content_->plainFile() == nullptr) return true;
  const StableSource stable(*content_, kIdentityBytes);
  Reader in(stable);
  try {
    return frame_ && asText(identityOf(in, frame_->span).view()) == asText(frameIdentity_.view());
  } catch (const Error& error) {
    if (error.code != code::kFileChanged) throw;
    return false;
  }
}

std::optional<Buffer> Catalogue::loadExtension(ExtensionId id) const {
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
  if (!frameUnchanged())
    throw Error(code::kFileChanged, "the file changed while its index was being read");
  return bytes;
}

}  // namespace cborseek
