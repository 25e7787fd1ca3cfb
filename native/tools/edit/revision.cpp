#include "tools/edit/revision.hpp"

#include "cbor/resolve/transcoder.hpp"
#include "query/run/request.hpp"
#include "storage/file_source.hpp"

namespace cborseek {
namespace {

// The empty map.
constexpr std::string_view kErased = "\xa0";

std::vector<uint64_t> positionsIn(const Round& round) {
  std::vector<uint64_t> positions;
  for (const Rows& rows : round)
    positions.insert(positions.end(), rows.positions.begin(), rows.positions.end());
  return positions;
}

// Calls `visit(stored, record)` for each match that changes, until it returns false. `record` is
// empty if it goes.
template <class Visit>
Revised forEachChange(const std::shared_ptr<const Snapshot>& log, Revision& revision,
                      Progress& progress, Visit visit) {
  const Request request(revision.request.view());
  RowSink sink(request.projection, UINT64_MAX);
  Watch watch(nullptr);
  Scan scan(request.filter, sink, watch, request.options, std::make_shared<Job>());
  scan.add({.snapshot = log, .file = revision.name});
  Navigator navigator(log, {});
  Revised counts;
  Buffer before;
  Buffer after;
  while (!scan.done()) {
    progress.report(progress.done());
    for (const uint64_t position : positionsIn(scan.run())) {
      const std::optional<uint64_t> offset = navigator.item(position);
      if (!offset) failFileChanged();
      navigator.enter(*offset);
      before.clear();
      after.clear();
      const Span stored{*offset, transcode(navigator.resolver(), {*offset}, before)};
      const bool isErased = asText(before.view()) == kErased;
      if (isErased && revision.action == Revision::Action::Update) continue;
      ++counts.matched;
      if (revision.action == Revision::Action::Erase) after.append(asBytes(kErased));
      if (revision.action == Revision::Action::Update) {
        after.append(before.view());
        try {
          revision.editor.apply(after);
        } catch (Error& error) {
          error.offset = stored.begin;
          error.item = position;
          throw;
        }
      }
      if (asText(after.view()) == asText(before.view())) continue;
      ++counts.changed;
      if (!visit(stored, after.view())) return counts;
    }
  }
  return counts;
}

}  // namespace

Revised rehearse(const std::shared_ptr<const Snapshot>& log, Revision& revision,
                 uint64_t mostChanges, Progress& progress) {
  return forEachChange(log, revision, progress,
                       [&](Span /*stored*/, ByteView /*record*/) { return --mostChanges != 0; });
}

Revised revise(const std::shared_ptr<const Snapshot>& log, Revision& revision,
               const LogCopier::Sink& sink, Progress& progress) {
  progress.setTotal(log->data().end);
  const uint64_t records = log->items().count();
  const uint64_t end = log->items().knownEnd();
  refuseJoins(*log);
  const StableSource stable(log->source(), StableSource::kScan);
  Reader in(stable, end);
  Dictionary dictionary = log->definitions().copyDictionary();
  // A frame lists any dictionary.
  if (!log->itemsIndexed()) dictionary.scanTo(in, end);
  const bool packs = !dictionary.empty() || log->extensions().contains(kDictionaryExtension.name);

  Recipe recipe = recipeOf(*log);
  if (revision.action != Revision::Action::Drop) {
    recipe.revisions = revisionsOf(*log);
    recipe.revisions.push_back({records, end, revision.action == Revision::Action::Update});
  }
  LogCopier copier(*log, recipe, packs, sink, &progress);
  uint64_t copied = log->data().begin;
  const Revised counts = forEachChange(log, revision, progress, [&](Span stored, ByteView record) {
    copier.copy({std::exchange(copied, stored.end), stored.begin});
    copier.add(record);
    return true;
  });
  copier.copy({copied, end});
  const uint64_t dropped = revision.action == Revision::Action::Drop ? counts.changed : 0;
  if (copier.finish() + dropped != records)
    throw Error(code::kBadIndex,
                "its index does not fit its records; `cborseek seal` makes a new one");
  return counts;
}

}  // namespace cborseek
