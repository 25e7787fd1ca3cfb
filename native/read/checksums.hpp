// The result of verifying one unit of a file's data, which is a page or a block.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>

#include "base/on_demand.hpp"
#include "read/checkpoint.hpp"
#include "read/legacy/checked_blocks.hpp"

namespace cborseek {

enum class Health : uint8_t {
  Sound,
  Damaged,
  // The data and its checksum differ, and the checksum appears to be the damaged one.
  SumDamaged,
  // The checksum was lost with a frame that another program has cut off.
  Unknown,
};

inline bool isReadable(Health health) {
  return health == Health::Sound || health == Health::Unknown;
}

// Divides the data into units, and verifies each against its checksum. Thread-safe.
class Checksums {
 public:
  virtual ~Checksums() = default;

  virtual Span data() const = 0;
  virtual uint64_t units() const = 0;
  // Returns the unit that contains `offset`, which must lie within the data.
  virtual uint64_t unitAt(uint64_t offset) const = 0;
  virtual Span spanOf(uint64_t unit) const = 0;
  // Verifies one unit, in time linear in its size. `in` must read the bytes unchecked.
  virtual Health judge(uint64_t unit, Reader& in) const = 0;
  // Tells a remote file which bytes, besides the units themselves, are needed to verify them.
  virtual void want(Span /*units*/) const {}
};

class PageSums final : public Checksums {
 public:
  // Returns the checksums that the file has now, or null.
  using Successor = std::function<std::unique_ptr<PageSums>()>;

  // The table is loaded in parts, as they are needed. `content` must outlive it.
  PageSums(const Source& content, const StoredSums& stored, Successor successor);
  PageSums(std::shared_ptr<const Checkpoint> checkpoint, Successor successor);

  Span data() const override { return data_; }
  uint64_t units() const override { return pageCount(data_); }
  uint64_t unitAt(uint64_t offset) const override { return (offset - data_.begin) / kPageBytes; }
  Span spanOf(uint64_t unit) const override { return pageSpan(data_, unit); }
  Health judge(uint64_t page, Reader& in) const override;
  void want(Span pages) const override;

  // The location of the checksums in the frame. Empty if they come from a checkpoint.
  const std::optional<StoredSums>& stored() const { return stored_; }
  // The sums of all whole pages, to carry over. Nothing if the frame has been replaced.
  std::optional<std::vector<PageSum>> wholePages() const;
  // Whether a later state of the file has the bytes that the last page had, or has been poked
  // there.
  bool keepsLastPage(const Source& later) const;
  // The note of a poke, as the file has it now. Nothing if the frame has been replaced.
  std::optional<PendingPoke> currentNote() const;
  // The sums of what these pages hold now.
  std::vector<PageSum> actualSums(Span pages) const;

  // Keeps the borrowed `content` source alive.
  std::shared_ptr<const Source> owner;

 private:
  static constexpr uint64_t kPartPages = 4096;

  // What the pages of a poke were last found to hold.
  struct PokedPages {
    PendingPoke poke;
    std::vector<PageSum> sums;
    bool allowed = false;
  };

  bool isAllowedBy(const PendingPoke& poke, uint64_t page, PageSum actual) const;
  Span bytesOfPart(uint64_t part) const;
  std::optional<PageSum> expected(uint64_t page) const;
  std::optional<Buffer> copyFromFrame(Span span) const;
  std::optional<Health> judgeAfresh(uint64_t page) const;
  std::optional<Health> askSuccessor(uint64_t page) const;

  Span data_;
  const Source* content_ = nullptr;
  std::optional<StoredSums> stored_;
  std::shared_ptr<const Checkpoint> checkpoint_;
  Successor findSuccessor_;

  // A part is empty if the frame was gone before it was loaded.
  OnDemand<std::vector<PageSum>> parts_{0};
  mutable std::mutex mutex_;
  mutable std::shared_ptr<const PageSums> successor_;
  mutable PokedPages poked_;
};

// The checksums of format version 1.
class BlockSums final : public Checksums {
 public:
  // `blocks` must not be empty.
  explicit BlockSums(std::vector<CheckedBlock> blocks) : blocks_(std::move(blocks)) {}

  Span data() const override { return {blocks_.front().bytes.begin, blocks_.back().bytes.end}; }
  uint64_t units() const override { return blocks_.size(); }
  uint64_t unitAt(uint64_t offset) const override;
  Span spanOf(uint64_t unit) const override { return blocks_[unit].bytes; }
  Health judge(uint64_t unit, Reader& in) const override {
    return blocks_[unit].matches(in) ? Health::Sound : Health::Damaged;
  }

 private:
  std::vector<CheckedBlock> blocks_;
};

// The error for bytes that fail their checksum.
Error mismatchIn(Span bytes);
// Like `mismatchIn`, with advice, for a read that reached the damaged bytes at `offset`.
Error mismatchInRead(Span bytes, uint64_t offset);

}  // namespace cborseek
