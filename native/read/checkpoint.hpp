#pragma once

#include "index/stripe/checkpoint_entry.hpp"

namespace cborseek {

// The side file in which the writer of an unsealed log saves the index, checksums and summaries of
// the records so far. Immutable, and shared between threads.
class Checkpoint {
 public:
  // Returns the checkpoint of the log at `path`, or null if there is none that matches `log`.
  static std::shared_ptr<const Checkpoint> find(const std::string& path, const Source& log);
  // Like `find`, but reads the checkpoint from `stored`. Uses the longest run of entries that
  // matches `log`.
  static std::shared_ptr<const Checkpoint> read(const std::shared_ptr<const Source>& stored,
                                                const Source& log);

  // The offset at which the checkpointed records end.
  uint64_t end() const { return end_; }
  const PositionList& positions() const { return positions_; }
  const NodeList& nodes() const { return nodes_; }
  ByteView dictionary() const { return dictionary_.view(); }
  // The checksum of each page. The last page may be short.
  std::span<const PageSum> sums() const { return sums_; }

  // Whether the checkpoint file was removed, because the log was sealed or has a new writer. Always
  // false for a checkpoint with no extensions.
  bool isRemoved() const;

  // The directory's entries hold only a size, not a location.
  const ExtensionDirectory& extensions() const { return extensions_; }
  // Returns an extension in the form that a frame stores, covering the completed blocks. Returns
  // nothing if the extension is damaged.
  std::optional<Buffer> loadExtension(std::string_view name) const;

  Checkpoint(std::shared_ptr<const Source> stored, uint64_t stride)
      : stored_(std::move(stored)), positions_(stride) {}

 private:
  struct Piece {
    Span bytes;
    uint64_t hash;
  };

  void apply(const CheckpointEntry& entry, uint64_t piecesAt);

  std::shared_ptr<const Source> stored_;
  uint64_t end_ = 0;
  PositionList positions_;
  NodeList nodes_;
  Buffer dictionary_;
  std::vector<PageSum> sums_;
  ExtensionDirectory extensions_;
  std::map<std::string, std::vector<Piece>, std::less<>> pieces_;
};

}  // namespace cborseek
