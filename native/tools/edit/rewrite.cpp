#include "tools/edit/rewrite.hpp"

#include "index/node_planner.hpp"
#include "read/legacy/summaries.hpp"
#include "read/opening.hpp"
#include "tools/edit/flatten.hpp"
#include "tools/edit/log_copier.hpp"

namespace cborseek {
namespace {

void addShifted(NodeList& nodes, const Node& node, const Splices& splices) {
  const auto splicesBefore = [&](uint64_t offset) {
    return std::ranges::upper_bound(splices.list, offset, {},
                                    [](const Splices::Splice& one) { return one.removed.end; });
  };
  const uint64_t count = node.anchors.size();
  if (count == 0 || splicesBefore(node.container) == splicesBefore(node.anchors[count - 1])) {
    Node moved = node;
    moved.container = splices.shifted(node.container);
    return nodes.add(moved);
  }

  std::vector<uint64_t> anchors(count);
  uint64_t anchor = node.container;
  for (uint64_t k = 0; k < count; ++k)
    anchors[k] = splices.shifted(anchor += node.anchors.delta(k));
  nodes.add(splices.shifted(node.container), node.count, node.sorted, anchors);
}

}  // namespace

std::unique_ptr<Draft> patchedDraft(std::shared_ptr<const Source> source,
                                    const EditOptions& options, ByteView patch) {
  if (const std::optional<Error> cut = source->cut()) throw Error(*cut);
  auto file = openSnapshot(std::move(source), options);
  legacy::requireSoundBlocks(*file);
  if (options.kind == FileKind::Sequence) refuseJoins(*file);
  auto draft = std::make_unique<Draft>(file, options.kind, options.preferredSort);
  if (!draft->isLog()) {
    const uint64_t end = draft->root().enter().end(draft->root().place);
    if (end != file->data().end) {
      fail(code::kTrailingData, "more bytes follow the document; patch a log as a sequence", end);
    }
  }
  BytesResolver operations(patch, {.maxDepth = kDepthCeiling});
  draft->apply(*operations, {});
  return draft;
}

Rewrite::Rewrite(const Draft& draft, uint64_t end, Recipe recipe, Progress* progress)
    : draft_(draft),
      recipe_(std::move(recipe)),
      progress_(progress),
      splices_(draft),
      data_(draft.file().source(), splices_, end, [this](uint64_t offset) { report(offset); }) {
  if (progress_ != nullptr) progress_->setTotal(repacks() ? end : data_.size());
  if (repacks() || recipe_.index.stride == 0) return;
  frame_ = canShiftIndex() ? shiftIndex() : rebuildIndex();
}

std::optional<uint64_t> Rewrite::size() const {
  return repacks() ? std::nullopt
                   : std::optional(data_.size() + (frame_ ? frame_->span().size() : 0));
}

void Rewrite::write(const Sink& sink) {
  if (repacks()) {
    repack(sink);
  } else {
    writing_ = true;
    Reader(data_).stream({0, data_.size()}, std::cref(sink));
    if (frame_) frame_->stream(sink);
  }
}

// Indexing counts as the first half of the work, and writing as the second.
void Rewrite::report(uint64_t offset) {
  if (progress_ == nullptr) return;
  progress_->report(std::max(progress_->done(), (offset + (writing_ ? data_.size() : 0)) / 2));
}

// String pointers and extensions depend on more than where the bytes are.
bool Rewrite::canShiftIndex() const {
  const Snapshot& file = draft_.file();
  if (draft_.isLog() || !file.indexed() || recipe_.index.kind != FileKind::Document) return false;
  Reader in(file.content());
  const bool onlySums = file.extensions().size() == 1 && file.pageSums() != nullptr &&
                        !readPointerTable(in, *file.frame());
  return onlySums || file.frame()->elements.size() == Frame::Pointers;
}

std::unique_ptr<FrameDraft> Rewrite::shiftIndex() const {
  const NodeTable& stored = draft_.file().nodes();
  NodeList nodes;
  Reader in(data_);
  NodePlanner planner(in, nodes, stored.stride(), recipe_.index.indexMin, nullptr);
  size_t number = 0;
  const auto keepUpTo = [&](size_t end) {
    for (; number < end; ++number) addShifted(nodes, stored[number], splices_);
  };
  for (const Splices::Stale& stale : splices_.stale) {
    keepUpTo(stored.firstFrom(stale.stored.begin));
    number = stored.firstFrom(stale.stored.end);
    if (stale.item) planner.plan(*stale.item);
  }
  keepUpTo(stored.size());

  nodes.sort();
  FrameContent content{stored.stride(), data_.size(), {}, nodes, {}, {}};
  if (!recipe_.checksums)
    return nodes.entries().empty() ? nullptr : std::make_unique<FrameDraft>(content);
  PageSummer summer(draft_.file().data().begin);
  summer.add(in, data_.size());
  return draftSummedFrame(std::move(content), summer);
}

std::unique_ptr<FrameDraft> Rewrite::rebuildIndex() const {
  const std::unique_ptr<IndexBuilder> builder = startBuilder(recipe_, draft_.file().data().begin);
  Reader in(data_);
  const ItemScanner scanner = builder->addAll(in, {});
  if (const std::optional<Error>& damage = scanner.damage()) throw Error(*damage);
  return builder->frame();
}

void Rewrite::repack(const Sink& sink) const {
  LogCopier copier(draft_.file(), recipe_, true, sink, progress_);
  Navigator& navigator = draft_.root().enter();
  uint64_t offset = draft_.file().data().begin;
  Buffer record;
  for (const Change& change : draft_.root().edits->changes()) {
    if (change.at > offset) copier.copy({std::exchange(offset, change.at), change.at});
    if (change.type != Change::Type::Remove) {
      record.clear();
      flatten(change.piece, draft_.limits(), record);
      copier.add(record.view());
    }
    if (change.type != Change::Type::Insert) offset = navigator.end({offset});
  }
  copier.copy({offset, draft_.file().data().end});
  copier.finish();
}

}  // namespace cborseek
