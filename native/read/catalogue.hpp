#pragma once

#include "cbor/resolve/resolver.hpp"
#include "index/anchor_pages.hpp"
#include "index/node_table.hpp"
#include "read/checksums.hpp"
#include "read/open_options.hpp"

namespace cborseek {

// A file's metadata: positions, nodes, checksums and extensions. They come from the frame, or from
// the checkpoint of a live log, and are empty if there is neither. A damaged frame leaves a
// `refusal` and no index.
class Catalogue {
 public:
  using Content = std::shared_ptr<const Source>;

  // Loads a catalogue for reading. A long log's anchors stay in the frame until they are needed.
  // `earlier` is the catalogue of the same log before it grew, whose checkpoint may be reused.
  static Catalogue load(Content content, const OpenOptions& options,
                        const Catalogue* earlier = nullptr);
  // Loads and hashes the whole index, and never looks at the data, which may be damaged.
  static Catalogue loadWhole(Content content, const OpenOptions& options);
  // Leaves the nodes in the frame (see `NodeTable::borrow`), and takes no positions from it.
  static Catalogue borrow(Content content, const OpenOptions& options);
  // Takes checksums and extensions, but no positions and no nodes.
  static Catalogue withoutIndex(Content content, const OpenOptions& options,
                                const Catalogue* earlier = nullptr,
                                std::optional<Error> refusal = std::nullopt);

  // The file's bytes, unchecked.
  const Source& content() const { return *content_; }
  const OpenOptions& options() const { return options_; }
  // The span of the data, up to the frame or the end of the source. It includes any torn tail.
  Span data() const { return data_; }

  const std::optional<Frame>& frame() const { return frame_; }
  // Null unless the log is unsealed and has a checkpoint that matches it.
  const Checkpoint* checkpoint() const { return checkpoint_.get(); }
  // The data-end in the file's last bytes, if they look like a trailer but point to no frame.
  std::optional<uint64_t> claimedDataEnd() const { return claimedDataEnd_; }

  // Whether the frame's index is in use. If not, `refusal` says why, unless it was ignored.
  bool indexed() const { return indexed_; }
  const std::optional<Error>& refusal() const { return refusal_; }
  const NodeTable& nodes() const { return nodes_; }
  // Null if the file has no page checksums. They are available even if reads are not checked.
  const PageSums* pageSums() const { return pageSums_.get(); }

  // What the frame or the checkpoint lists, even if its index is not in use.
  const ExtensionDirectory& extensions() const { return extensions_; }
  // Copies an extension out of the frame. Returns nothing if that version is absent or its
  // compression is damaged. Throws `ERR_FILE_CHANGED` if an append has since replaced the frame.
  std::optional<Buffer> loadExtension(ExtensionId id) const;
  // The packed dictionary of record definitions, if the frame has one.
  std::optional<Buffer> statedDictionary() const;

  // Whether the file still has the frame that was loaded. `frame()` must not be empty.
  bool frameUnchanged() const;

 protected:
  // The index, which a `Snapshot` takes over. A frame gives `positions` or `pages`.
  struct Stated {
    std::optional<PositionList> positions;
    std::unique_ptr<AnchorPages> pages;
    // Whether the first positions are the checkpoint's.
    bool checkpointed = false;
    std::optional<Dictionary> dictionary;
    std::optional<References> references;
  };

  Stated& stated() { return stated_; }
  const Content& sharedContent() const { return content_; }

 private:
  // Finds the frame or the checkpoint.
  Catalogue(Content content, const OpenOptions& options, const Catalogue* earlier);

  const Source& frameSource() const { return outlined_ ? *outlined_ : *content_; }
  void locateFrame();
  void locateCheckpoint(const Catalogue* earlier);
  void adoptCheckpoint(const Catalogue* earlier);
  void locateSums(bool paging);
  void refuseMistakenFormat() const;
  template <class LoadNodes>
  void loadIndex(LoadNodes loadNodes);
  void loadDefinitions(Reader& in);
  void checkLastSpan(Reader& in, const Positions& items) const;

  Content content_;
  std::unique_ptr<const Source> outlined_;
  OpenOptions options_;
  Span data_;
  std::optional<Frame> frame_;
  // The frame's first and last bytes, kept to detect that the frame was replaced.
  Buffer frameIdentity_;
  std::optional<uint64_t> claimedDataEnd_;
  std::shared_ptr<const Checkpoint> checkpoint_;
  std::unique_ptr<const PageSums> pageSums_;
  bool indexed_ = false;
  std::optional<Error> refusal_;
  // The frame, if the nodes are views of it.
  Window borrowed_;
  NodeTable nodes_;
  ExtensionDirectory extensions_;
  Stated stated_;
};

// Reopens the file in its current state, with a separate descriptor and no mapping.
std::shared_ptr<const Source> reopened(const File& file);

}  // namespace cborseek
