#include <set>

#include "binding/handle.hpp"
#include "index/guard.hpp"
#include "read/legacy/summaries.hpp"
#include "read/summaries.hpp"
#include "storage/zstd/compressed_source.hpp"

namespace cborseek::binding {
namespace {

void describeIndex(Napi::Object info, const Snapshot& snapshot) {
  const Napi::Env env = info.Env();
  const char* state = snapshot.indexed()   ? "used"
                      : snapshot.refusal() ? "refused"
                      : snapshot.frame()   ? "ignored"
                                           : "none";
  info.Set("index", state);
  if (const std::optional<Error>& refusal = snapshot.refusal())
    info.Set("refusal", refusal->what());
  info.Set("stride", toNumber(env, snapshot.nodes().stride()));
  info.Set("nodes", toNumber(env, snapshot.nodes().size()));
  Napi::Array extensions = Napi::Array::New(env);
  if (snapshot.indexed()) {
    for (const auto& [name, entry] : snapshot.extensions())
      extensions.Set(extensions.Length(), name);
  }
  info.Set("extensions", extensions);
}

void describeItems(Napi::Object info, const Snapshot& snapshot) {
  const Napi::Env env = info.Env();
  if (snapshot.itemsIndexed()) {
    // Such a log ends with its last item, and a remote one's anchors are not at hand.
    info.Set("items", toNumber(env, snapshot.items().count()));
    info.Set("tornBytes", 0);
    info.Set("strayFrames", 0);
    return;
  }
  const Items::Extent& items = snapshot.items().all();
  info.Set("items", toNumber(env, items.positions.count()));
  const Span rest{items.end + items.frameBytes, snapshot.data().end};
  const StableSource stable(snapshot.content(), 0);
  Reader in(stable, rest.end);
  const bool guarded = !items.damage && startsGuard(in, rest.begin);
  info.Set("tornBytes", toNumber(env, items.damage || guarded ? 0 : rest.size()));
  if (guarded) info.Set("uncommittedBytes", toNumber(env, rest.size()));
  info.Set("strayFrames", toNumber(env, items.joins.size() + (items.frameBytes != 0 ? 1 : 0)));
  if (const std::optional<Error>& error = items.damage) {
    Napi::Object damage = Napi::Object::New(env);
    damage.Set("code", error->code.name);
    damage.Set("message", error->what());
    damage.Set("offset", toNumber(env, error->offset.value_or(items.end)));
    info.Set("damage", damage);
  }
}

Napi::Object describeCompression(Napi::Env env, const zstd::CompressedSource& source) {
  const zstd::Frames& frames = source.frames();
  Napi::Object info = Napi::Object::New(env);
  info.Set("size", toNumber(env, source.fileSize()));
  info.Set("frames", toNumber(env, frames.table.frames()));
  info.Set("largestFrame", toNumber(env, frames.table.largestFrame()));
  info.Set("seekTable", frames.stored);
  info.Set("seekable", source.seekable());
  info.Set("truncated", frames.cut);
  if (const std::optional<Error> cut = source.cut()) {
    info.Set("advice", cut->what());
  } else if (!source.seekable()) {
    info.Set("advice", "`cborseek compress` would make this file seekable");
  }
  return info;
}

void describeStripes(Napi::Object info, const Snapshot& snapshot) {
  // For a remote file, finding this out would take a round trip.
  if (snapshot.options().remote && Summaries::unloadedBytes(snapshot) != 0) return;
  const std::shared_ptr<Summaries> summaries = Summaries::of(snapshot);
  if (!summaries || summaries->stripes().empty()) return;
  uint64_t bytes = 0;
  uint64_t records = 0;
  const uint64_t end = summaries->blocks().back().items.end;
  std::array<std::set<std::string>, kPieceKinds> paths;
  const auto pathsOf = [&](PieceKind kind) -> auto& { return paths.at(static_cast<size_t>(kind)); };
  for (const StripeHead& head : summaries->stripes()) {
    bytes += head.pieceBytes();
    if (!head.pieces.empty()) records += std::min(head.items().end, end) - head.items().begin;
    for (const StripePiece& piece : head.pieces)
      pathsOf(piece.kind == PieceKind::TimeColumn ? PieceKind::Column : piece.kind)
          .insert(head.paths[piece.path].text);
  }
  const Napi::Env env = info.Env();
  Napi::Object stripes = Napi::Object::New(env);
  stripes.Set("count", toNumber(env, summaries->stripes().size()));
  stripes.Set("outside", toNumber(env, summaries->store().state().outside));
  stripes.Set("records", toNumber(env, records));
  stripes.Set("bytes", toNumber(env, bytes));
  stripes.Set("columns", toTexts(env, pathsOf(PieceKind::Column)));
  stripes.Set("filters", toTexts(env, pathsOf(PieceKind::ValueFilter)));
  stripes.Set("words", toTexts(env, pathsOf(PieceKind::WordFilter)));
  info.Set("stripes", stripes);
}

Napi::Value info(const Reading& reading) {
  const Napi::Env env = reading.call.env();
  const Snapshot& snapshot = *reading.navigator.snapshot();
  Napi::Object info = Napi::Object::New(env);
  info.Set("size", toNumber(env, snapshot.source().size()));
  info.Set("dataEnd", toNumber(env, snapshot.data().end));
  info.Set("sealed", snapshot.frame().has_value());
  const PageSums* sums = snapshot.pageSums();
  info.Set("summedBytes", toNumber(env, sums != nullptr               ? sums->data().size()
                                        : legacy::hasBlocks(snapshot) ? snapshot.data().size()
                                                                      : 0));
  uint64_t names = 0;
  for (const auto& [name, entry] : snapshot.extensions()) names += heap::kObject + 2 * name.size();
  reading.call.connection().requireHeap(names, "the names of the extensions", "seal the file anew");
  describeIndex(info, snapshot);
  if (const auto* compressed = zstd::CompressedSource::of(snapshot.content()))
    info.Set("compression", describeCompression(env, *compressed));
  if (snapshot.options().kind == FileKind::Sequence) describeItems(info, snapshot);
  describeStripes(info, snapshot);
  return info;
}

const Feature kFeature([](Exports& exports) { exports.define<onHandle<info>>("info"); });

}  // namespace
}  // namespace cborseek::binding
