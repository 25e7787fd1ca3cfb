#include "tools/edit/journal.hpp"

#include "read/legacy/summaries.hpp"
#include "read/opening.hpp"
#include "storage/zstd/frames.hpp"

namespace cborseek {
namespace {

std::shared_ptr<const Snapshot> journalSnapshot(std::shared_ptr<const Source> source,
                                                const OpenOptions& options) {
  zstd::refuseCompressed(*source, "used as a journal");
  auto file = openSnapshot(
      std::move(source),
      OpenOptions{.limits = options.limits, .checked = options.checked, .path = options.path});
  legacy::requireSoundBlocks(*file);
  return file;
}

// A power loss can leave a write as zeros, each of which is an integer and so no patch.
bool onlyZerosFrom(Reader& in, uint64_t offset) {
  while (offset < in.end() && in.byte(offset) == 0) ++offset;
  return offset == in.end();
}

}  // namespace

Journal::Journal(std::shared_ptr<const Source> source, const EditOptions& options)
    : draft_(journalSnapshot(std::move(source), options), FileKind::Document,
             options.preferredSort) {
  const Snapshot& file = draft_.file();
  const uint64_t count = file.items().count();
  if (count == 0) fail(code::kTruncated, "the journal has no whole document", 0);

  Navigator& navigator = draft_.root().enter();
  end_ = documentEnd_ = count == 1 ? file.items().all().end : navigator.end({0});
  if (!file.items().all().joins.empty())
    fail(code::kBadIndex, "an index frame stands among the patches",
         file.items().all().joins[0].offset);
  Resolver resolver = file.resolver();
  for (; patches_ + 1 < count && !onlyZerosFrom(resolver.reader(), end_); ++patches_) {
    try {
      resolver.enter(end_);
      draft_.apply(resolver, {end_});
    } catch (Error& error) {
      error.item = patches_ + 1;
      error.offset = end_;
      throw;
    }
    end_ = navigator.end({end_});
  }
  // Whoever appends next may cut what follows.
  file.source().watch(end_);
}

}  // namespace cborseek
