#include "write/survey.hpp"

#include "index/guard.hpp"
#include "storage/file_source.hpp"
#include "storage/zstd/frames.hpp"

namespace cborseek {
namespace {

std::shared_ptr<const Source> openPlain(const std::shared_ptr<const File>& file,
                                        std::string_view change) {
  auto source = std::make_shared<const FileSource>(file);
  zstd::refuseCompressed(*source, change);
  return source;
}

// Whether the bytes from `offset` on are a frame whose writing was cut short.
bool isTornFrame(Reader& in, uint64_t offset) {
  const uint64_t length = std::min<uint64_t>(in.end() - offset, kFramePrefix.size());
  return kFramePrefix.starts_with(asText(in.read(offset, length)));
}

Error withAdvice(const Error& damage, uint64_t item) {
  std::string cause = damage.what();
  if (cause.find("cborseek recover") == std::string::npos)
    cause += "; `cborseek recover` copies out what can be saved";
  Error error(damage.code, cause, damage.offset);
  error.item = item;
  return error;
}

// Gives `builder` the items that it lacks.
Survey scan(const Snapshot& file, std::unique_ptr<IndexBuilder> builder, Progress* progress) {
  const Span data = file.data();
  const bool framed = file.frame().has_value();
  const bool isLog = file.options().kind == FileKind::Sequence;
  // Read and not mapped, so that a file of any size leaves nothing resident.
  const StableSource stable(file.source(), StableSource::kScan, 2 * kPageBytes);
  Reader in(stable, data.end);

  const ItemScanner::Rules rules{
      .unsealed = isLog && !framed,
      .before = builder->count() != 0 ? file.items().copy().lastKind : std::nullopt,
      .refuseFrames = isLog,
      .claimedDataEnd = isLog ? file.claimedDataEnd() : std::nullopt};
  const ItemScanner scanner = builder->addAll(in, rules, progress);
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
    if (!framed && startsGuard(in, end)) tail = Tail::Uncommitted;
  }
  return {std::move(builder), tail, file.source().size()};
}

}  // namespace

Survey surveyToAppend(const std::shared_ptr<const File>& file, const std::string& path,
                      Recipe recipe) {
  recipe.home = {file, path};
  const Snapshot log(Catalogue::load(openPlain(file, "appended to"), {.path = path}));
  std::unique_ptr<IndexBuilder> builder;
  try {
    if (log.startIndexed()) builder = resumeBuilder(recipe, log);
  } catch (const Error& error) {
    // The scan finds how many records come before it.
    if (error.code != code::kDamaged) throw;
  }
  if (!builder) builder = startBuilder(continuing(recipe, log), 0);
  return scan(log, std::move(builder), nullptr);
}

Survey surveyToSeal(const std::shared_ptr<const File>& file, const std::string& path, Recipe recipe,
                    uint64_t begin, Progress& progress) {
  recipe.home = {file, path};
  const Snapshot snapshot(Catalogue::withoutIndex(
      openPlain(file, "sealed"), {.kind = recipe.index.kind, .begin = begin, .path = path}));
  progress.setTotal(snapshot.data().end);
  Survey survey = scan(snapshot, startBuilder(continuing(recipe, snapshot), begin), &progress);
  if (survey.damage) throw Error(*survey.damage);
  if (StripeWriter* stripes = survey.builder->stripes())
    stripes->finish(survey.builder->dictionary());
  return survey;
}

}  // namespace cborseek
