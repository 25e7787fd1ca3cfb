#pragma once

#include "index/stripe/checkpoint_entry.hpp"

namespace cborseek {

// What the writer of a log that is not sealed has noted beside it: the index, sums and summaries of
// its first records. Immutable, and shared between threads.
class Checkpoint {
 public:
  // Of the log at `path`. Null unless it has one that describes these bytes.
  static std::shared_ptr<const Checkpoint> find(const std::string& path, const Source& log);
  // As `find`, from the checkpoint's bytes. It takes the longest run of entries that `log` bears
  // out.
  static std::shared_ptr<const Checkpoint> read(const std::shared_ptr<const Source>& stored,
                                                const Source& log);

  // The records that it describes end here.
  uint64_t end() const { return end_; }
  const PositionList& positions() const { return positions_; }
  const NodeList& nodes() const { return nodes_; }
  ByteView dictionary() const { return dictionary_.view(); }
  // The last page may be short.
  std::span<const PageSum> sums() const { return sums_; }

  // Whether the log has been sealed since, or has a new writer. False if it has no extension.
  bool isRemoved() const;

  // Its entries give only a size.
  const ExtensionDirectory& extensions() const { return extensions_; }
  // As a frame would have it, for the blocks that had ended. Nothing if it is damaged.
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
