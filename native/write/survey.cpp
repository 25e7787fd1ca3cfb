#include "write/survey.hpp"

#include "storage/file_source.hpp"
#include "storage/zstd/frames.hpp"

namespace cborseek {
namespace {

Snapshot openPlain(std::shared_ptr<const File> file, const OpenOptions& options,
                   std::string_view change) {
  auto source = std::make_shared<const FileSource>(std::move(file));
  zstd::refuseCompressed(*source, change);
  return {std::move(source), options};
}

// Whether the bytes from `offset` on are a frame whose writing was cut short.
bool isTornFrame(Reader& in, uint64_t offset) {
  const uint64_t length = std::min<uint64_t>(in.end() - offset, kFramePrefix.size());
  return kFramePrefix.starts_with(asText(in.read(offset, length)));
}

Error withAdvice(const Error& damage, uint64_t item) {
  Error error(damage.code,
              std::string(damage.what()) + "; `cborseek recover` copies out what can be saved",
              damage.offset);
  error.item = item;
  return error;
}

Survey scan(const Snapshot& file, const Recipe& recipe, Progress* progress) {
  const Span data = file.data();
  const bool framed = file.frame().has_value();
  const bool isLog = recipe.index.kind == FileKind::Sequence;
  // Read and not mapped, so that a file of any size leaves nothing resident.
  const StableSource stable(file.source(), StableSource::kScan);
  Reader in(stable, data.end);

  std::unique_ptr<IndexBuilder> builder = startBuilder(inherit(recipe, file), data.begin);
  const ItemScanner scanner =
      builder->addAll(in, {.unsealed = isLog && !framed, .refuseFrames = isLog}, progress);
  if (const std::optional<Error>& damage = scanner.damage()) {
    if (!isLog) throw Error(*damage);
    const Error advised = withAdvice(*damage, builder->count());
    return {std::move(builder), Tail::Damage, file.source().size(), advised};
  }

  const uint64_t end = builder->end();
  Tail tail = framed ? Tail::Frame : Tail::None;
  if (end != data.end) {
    tail = !framed && isTornFrame(in, end) ? Tail::TornFrame : Tail::TornItem;
    if (tail == Tail::TornItem && !isLog)
      fail(code::kTrailingData, "more bytes follow the document; is this a log?", end);
  }
  return {std::move(builder), tail, file.source().size()};
}

}  // namespace

Survey surveyToAppend(std::shared_ptr<const File> file, const Recipe& recipe) {
  const Snapshot log = openPlain(std::move(file), {}, "appended to");
  if (!log.itemsIndexed()) return scan(log, recipe, nullptr);
  return {resumeBuilder(recipe, log), Tail::Frame, log.source().size()};
}

Survey surveyToSeal(std::shared_ptr<const File> file, const Recipe& recipe, uint64_t begin,
                    Progress& progress) {
  const Snapshot snapshot =
      openPlain(std::move(file), {recipe.index.kind, IndexMode::Ignore, begin, {}}, "sealed");
  progress.setTotal(snapshot.data().end);
  Survey survey = scan(snapshot, recipe, &progress);
  if (survey.damage) throw Error(*survey.damage);
  return survey;
}

}  // namespace cborseek
