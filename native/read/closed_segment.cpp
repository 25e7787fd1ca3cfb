#include "read/closed_segment.hpp"

#include "read/open_source.hpp"
#include "read/opening.hpp"

namespace cborseek {
namespace {

// Up to this size, one read costs less than mapping a file, faulting it in and unmapping it.
constexpr uint64_t kMostCopiedBytes = uint64_t{512} << 10;

std::shared_ptr<const Snapshot> snapshotOfSegment(const std::shared_ptr<const File>& file,
                                                  OpenOptions options, const std::string& path) {
  options.path = path;
  if (const uint64_t size = file->size(); size <= kMostCopiedBytes) {
    Buffer bytes;
    bytes.commit(file->read(0, {bytes.room(size), size}));
    auto copy = openSnapshot(openSource(std::move(bytes)), options);
    // Otherwise its checksums are in a checkpoint.
    if (copy->frame()) return copy;
  }
  return openSnapshot(openSource(file, options.path), options);
}

}  // namespace

std::shared_ptr<const Snapshot> ClosedSegment::open(uint64_t records, uint64_t first,
                                                    std::string& name) const {
  for (const std::string& form : names) {
    name = form;
    const std::shared_ptr<const File> file = File::open(std::u8string(form.begin(), form.end()));
    if (!file) continue;
    std::shared_ptr<const Snapshot> log = snapshotOfSegment(file, options, form);
    known->require(*log);
    if (log->items().anchorFor(records - 1)) return log;
    throw Error(code::kExpired, "position " + std::to_string(first + log->items().known()) +
                                    " is gone: this file ends before it");
  }
  name = names.front();
  throw Error(code::kExpired, "this segment has been deleted");
}

}  // namespace cborseek
