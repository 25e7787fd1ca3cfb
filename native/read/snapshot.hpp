#pragma once

#include "read/catalogue.hpp"
#include "read/checked_source.hpp"
#include "read/items.hpp"

namespace cborseek {

// The stride of the anchors that a scan keeps for a file with no index.
inline constexpr uint64_t kScanStride = 16;

// A log or a document as it was when opened: its catalogue, with its checked bytes and the items
// that a scan finds beyond the catalogue. Shared between threads, each of which reads through its
// own `Navigator` or `Resolver`.
class Snapshot : public Catalogue {
 public:
  // Reads no data. `earlier` is a snapshot of the same log before it grew, whose items need no
  // second scan.
  explicit Snapshot(Catalogue catalogue, const Snapshot* earlier = nullptr);

  // The file's bytes. If checking is on, reading bytes that fail their checksum throws
  // `ERR_DAMAGED`.
  const Source& source() const { return checked_ ? *checked_ : content(); }

  // Whether the frame has a sequence node in use, so that the items need no scan.
  bool itemsIndexed() const { return itemsIndexed_; }
  // Whether a frame or a checkpoint supplies the offsets of at least the first items.
  bool startIndexed() const { return startIndexed_; }

  // Whether a new snapshot of the file would hold the same records. Constant time.
  bool upToDate() const;

  // The file must have been opened as a sequence.
  Items& items() const { return *items_; }
  Definitions& definitions() const { return definitions_; }

  Resolver resolver() const {
    return {Reader(source(), data().end), definitions_, options().limits};
  }

  // Returns this snapshot's single `T`, a cache for a higher layer. The first call creates it.
  template <class T>
  T& attachment() const {
    static char key = 0;
    const std::scoped_lock lock(attachmentsMutex_);
    std::shared_ptr<void>& attached = attachments_[&key];
    if (!attached) attached = std::make_shared<T>(*this);
    return *static_cast<T*>(attached.get());
  }

 private:
  void startChecking();
  Dictionary takeDictionary(const Snapshot* earlier);
  std::unique_ptr<Items> findItems(const Snapshot* earlier);
  Items::Extent knownItems(const Snapshot* earlier, Reader& data) const;
  void watchForJoins(Items::Extent& known, const Snapshot* earlier) const;
  uint64_t offsetInPresentFile(uint64_t position);

  std::unique_ptr<const BlockSums> blockSums_;
  std::unique_ptr<const PokeWatch> pokeWatch_;
  std::unique_ptr<const CheckedSource> checked_;
  bool itemsIndexed_;
  bool startIndexed_;
  std::unique_ptr<Items> items_;
  // The file as it was when a page of anchors first failed to load.
  std::unique_ptr<const Snapshot> present_;
  mutable Definitions definitions_;
  mutable std::mutex attachmentsMutex_;
  mutable std::map<const void*, std::shared_ptr<void>> attachments_;
};

// An appender replaces the frame while readers open the file, so a change is worth another try.
template <class Open>
auto despiteAppends(Open open) {
  constexpr int kAttempts = 8;
  for (int attempt = 1;; ++attempt) {
    try {
      return open();
    } catch (const Error& error) {
      if (error.code != code::kFileChanged || attempt == kAttempts) throw;
    }
  }
}

}  // namespace cborseek
