#pragma once

#include "cbor/resolve/resolver.hpp"
#include "index/extensions.hpp"
#include "read/checked_source.hpp"
#include "read/items.hpp"

namespace cborseek {

// `Borrow` leaves the nodes in the frame (see `NodeTable::borrow`), and the items unindexed.
// `Unchecked` is `Trust` without a look at the data, for repair, which expects damage there.
enum class IndexMode : uint8_t { Trust, Verify, Ignore, Borrow, Unchecked };

// Of the anchors that a scan keeps, where there is no index.
inline constexpr uint64_t kScanStride = 16;

class Snapshot;

struct OpenOptions {
  FileKind kind = FileKind::Sequence;
  IndexMode index = IndexMode::Trust;
  // Where the data starts, after a foreign header.
  uint64_t begin = 0;
  Limits limits{};
  // In `Verify` mode, checks the extensions of higher layers, and throws to refuse the index. The
  // snapshot has no `items()` yet.
  void (*verifyExtensions)(const Snapshot&) = nullptr;
  // Whether each byte is checked against its checksum, and the frame against its hash.
  bool checked = true;
  // The file's absolute name, by which its checkpoint is found. It may be empty.
  std::string path{};
  // Whether each read of the frame is a round trip, which its outline and its pages then save.
  bool remote = false;
};

// A log or a document as it was when opened: its bytes, and its index copied out of the frame.
// Shared between threads, each of which reads through its own `Navigator` or `Resolver`.
class Snapshot {
 public:
  // Reads the frame and no data, unless the mode is `Verify`. `earlier` is a snapshot of the same
  // log before it grew, whose items need no second scan.
  Snapshot(std::shared_ptr<const Source> source, const OpenOptions& options,
           const Snapshot* earlier = nullptr);

  // The bytes, of which those that fail their checksum throw `ERR_DAMAGED`.
  const Source& source() const { return checked_ ? *checked_ : *content_; }
  // The same, unchecked.
  const Source& content() const { return *content_; }
  // Null if the file has none. They are there even if reads are not checked.
  const PageSums* pageSums() const { return pageSums_.get(); }
  // Null unless the log is not sealed, and its writer has noted a part of it.
  const Checkpoint* checkpoint() const { return checkpoint_.get(); }
  const OpenOptions& options() const { return options_; }
  // Up to the frame, or to the end of the source. It includes a torn tail.
  Span data() const { return data_; }

  const std::optional<Frame>& frame() const { return frame_; }
  // Whether the frame's index is in use. If not, `refusal` says why, unless it was ignored.
  bool indexed() const { return indexed_; }
  const std::optional<Error>& refusal() const { return refusal_; }
  // Whether the frame has a sequence node in use, so that the items need no scan.
  bool itemsIndexed() const { return itemsIndexed_; }
  // Whether they, or the first of them, are where a frame or a checkpoint says.
  bool startIndexed() const { return itemsIndexed_ || usesCheckpoint(); }

  std::optional<uint64_t> claimedDataEnd() const { return claimedDataEnd_; }

  // Whether a new snapshot of the file would hold the same records. Constant time.
  bool upToDate() const;

  const NodeTable& nodes() const { return nodes_; }
  // For a sequence.
  Items& items() const { return *items_; }
  Definitions& definitions() const { return definitions_; }

  Resolver resolver() const { return {Reader(source(), data_.end), definitions_, options_.limits}; }

  // What the frame or the checkpoint lists, even if its index is not in use.
  const ExtensionDirectory& extensions() const { return extensions_; }
  // Copies an extension out of the frame. Nothing if it lacks that version, or if its compression
  // is damaged. Throws `ERR_FILE_CHANGED` if an append has since replaced the frame.
  std::optional<Buffer> loadExtension(ExtensionId id) const;

  // Throws `ERR_BAD_INDEX` unless the frame's dictionary and references are those of `data`, whose
  // record definitions are all in `found`.
  void checkDefinitions(Reader& data, Definitions& found) const;

  // The one `T` in which a higher layer keeps what it has loaded. The first call makes it.
  template <class T>
  T& attachment() const {
    static char key = 0;
    const std::scoped_lock lock(attachmentsMutex_);
    std::shared_ptr<void>& attached = attachments_[&key];
    if (!attached) attached = std::make_shared<T>(*this);
    return *static_cast<T*>(attached.get());
  }

 private:
  bool usesCheckpoint() const {
    return checkpoint_ && options_.kind == FileKind::Sequence &&
           options_.index != IndexMode::Ignore && options_.index != IndexMode::Verify;
  }

  bool checksReads() const { return options_.checked && options_.index != IndexMode::Unchecked; }

  const Source& frameSource() const { return outlined_ ? *outlined_ : *content_; }
  void locateFrame(Reader& in);
  void locateCheckpoint(const Snapshot* earlier);
  void startChecking();
  PageSums::Successor successorOfSums() const;
  std::optional<PositionList> loadIndex(const Frame& frame);
  void checkLastSpan(Reader& in, const Positions& items, uint64_t itemsEnd) const;
  std::optional<Buffer> statedDictionary() const;
  void loadDefinitions(Reader& in, const Frame& frame);
  Items::Extent knownItems(const Snapshot* earlier) const;
  void watchForJoins(Items::Extent& known, const Snapshot* earlier) const;
  bool frameUnchanged(const Frame& frame) const;

  std::shared_ptr<const Source> content_;
  std::unique_ptr<const Source> outlined_;
  OpenOptions options_;
  Span data_;
  std::optional<Frame> frame_;
  // The first and last bytes of the frame, by which to know it again.
  Buffer frameIdentity_;
  // What the last bytes say, if they look like a trailer and lead to no frame.
  std::optional<uint64_t> claimedDataEnd_;
  std::shared_ptr<const Checkpoint> checkpoint_;
  std::unique_ptr<const AnchorPages> anchorPages_;
  std::unique_ptr<const PageSums> pageSums_;
  std::unique_ptr<const BlockSums> blockSums_;
  std::unique_ptr<const PokeWatch> pokeWatch_;
  std::unique_ptr<const CheckedSource> checked_;
  bool indexed_ = false;
  bool itemsIndexed_ = false;
  std::optional<Error> refusal_;
  // The frame, if the nodes are views of it.
  Window borrowed_;
  NodeTable nodes_;
  ExtensionDirectory extensions_;
  std::unique_ptr<Items> items_;
  mutable Definitions definitions_;
  mutable std::mutex attachmentsMutex_;
  mutable std::map<const void*, std::shared_ptr<void>> attachments_;
};

}  // namespace cborseek
