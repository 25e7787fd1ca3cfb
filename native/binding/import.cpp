// The conversion of text, as JSON or as lines, to CBOR items.
#include "binding/task.hpp"
#include "cbor/value/path.hpp"
#include "formats/json/number.hpp"
#include "formats/lines/containers.hpp"
#include "formats/lines/entries.hpp"
#include "formats/lines/logfmt.hpp"
#include "formats/lines/pattern_format.hpp"
#include "query/run/request.hpp"
#include "read/mistaken_format.hpp"

namespace cborseek::binding {
namespace {

struct TextInput {
  std::shared_ptr<json::TextConverter> converter;
  std::string file;
  // The same converter, if it reads a container's log.
  lines::ContainerConverter* containers = nullptr;
};

json::TextConverter& converterOf(Call& call) {
  auto& input = call.object<TextInput>(0);
  call.blameWhileAlive(input.file);
  return *input.converter;
}

lines::Options lineOptionsOf(const Spec& request) {
  return {.badLines = request["badLines"].named<json::BadLines>({"refuse", "skip", "keep"}),
          .isLive = request["isLive"].flag(),
          .maxDepth = static_cast<uint32_t>(request["maxDepth"].integer()),
          .maxItemBytes = request["maxItemBytes"].integer()};
}

std::unique_ptr<json::Converter> jsonConverterFor(const Spec& request) {
  const auto [badLines, isLive, maxDepth, maxItemBytes] = lineOptionsOf(request);
  const Path items(request["items"].text());
  std::vector<std::string> steps;
  steps.reserve(items.size());
  for (size_t i = 0; i < items.size(); ++i) steps.emplace_back(items.name(i, i + 1));
  const auto layout = request["layout"].named<json::Layout>(
      {"detect", "values", "lines", "items", "document", "detect spread"});
  return std::make_unique<json::Converter>(json::Options{layout, std::move(steps), badLines, isLive,
                                                         maxDepth, maxItemBytes,
                                                         request["skipUnfinished"].flag()});
}

lines::EntryConverter::MakeFormat formatFor(const Spec& request) {
  const auto calendar = std::make_shared<const lines::Calendar>(
      valueRulesOf(request["times"]).times,
      request["date"] ? std::optional(static_cast<int64_t>(request["date"].number()))
                      : std::nullopt);
  if (!request["patterns"]) return [calendar] { return std::make_unique<lines::Logfmt>(calendar); };

  std::map<std::string, lines::FieldType> types;
  for (const Spec& field : request["types"].list()) {
    types[field["name"].text()] =
        field["type"].named<lines::FieldType>({"text", "count", "time", "priority"});
  }
  const auto patterns =
      std::make_shared<const lines::Patterns>(request["patterns"].texts(), std::move(types));
  return
      [patterns, calendar] { return std::make_unique<lines::PatternFormat>(patterns, calendar); };
}

Napi::Value createConverter(Call& call) {
  BytesResolver resolver(call.bytes(0));
  const Spec request(*resolver);
  auto input = std::make_unique<TextInput>();
  input->file = call.text(1);
  const std::string kind = request["kind"].text();
  if (kind == "json") {
    input->converter = jsonConverterFor(request);
  } else if (kind == "entries") {
    input->converter = std::make_unique<lines::EntryConverter>(
        formatFor(request), lineOptionsOf(request),
        Workers{jobOf(call, 2), request["threads"].integer()});
  } else {
    auto containers = std::make_unique<lines::ContainerConverter>(
        request["kind"].named<lines::Runtime>({"docker", "cri"}), lineOptionsOf(request),
        request["isContinued"].flag());
    if (call[2].IsExternal()) containers->follow(*call.object<TextInput>(2).containers);
    input->containers = containers.get();
    input->converter = std::move(containers);
  }
  return wrap(call.env(), std::move(input));
}

Napi::Value pushText(Call& call) {
  converterOf(call).push(call.bytes(1));
  return {};
}

Napi::Value pushTextAside(Call& call) {
  const auto& input = call.object<TextInput>(0);
  call.blame(input.file);
  return startTask(call, 2,
                   [converter = input.converter, chunk = Buffer(call.bytes(1))](Progress&) {
                     converter->push(chunk.view());
                     return Finish();
                   });
}

template <void (json::TextConverter::*kEvent)()>
Napi::Value tell(Call& call) {
  (converterOf(call).*kEvent)();
  return {};
}

Napi::Value takeConverted(Call& call) {
  Napi::Value items;
  converterOf(call).takeReady([&](ByteView bytes, uint64_t count) {
    if (count != 0) items = toArrayBuffer(call.env(), bytes);
    call.set(Register::A, count);
  });
  return items;
}

Napi::Value tallyOf(Call& call) {
  const Napi::Env env = call.env();
  const json::TextConverter& converter = converterOf(call);
  const json::Tally tally = converter.tally();
  Napi::Object result = Napi::Object::New(env);
  result.Set("skipped", toNumber(env, tally.skipped));
  result.Set("problems", toTexts(env, converter.problems()));
  if (tally.keptAsText) result.Set("keptAsText", toNumber(env, *tally.keptAsText));
  if (tally.joined != 0) result.Set("joinedLines", toNumber(env, tally.joined));
  if (tally.replaced != 0) result.Set("replacedLines", toNumber(env, tally.replaced));
  return result;
}

Napi::Value adviseOnFormat(Call& call) {
  const std::optional<std::string> advice = adviceOnFormat(call.bytes(0));
  return advice ? Napi::String::New(call.env(), *advice) : Napi::Value();
}

Napi::Value isStartOfText(Call& call) {
  const std::optional<bool> isText = startsText(call.bytes(0), call[1].ToBoolean());
  return isText ? Napi::Boolean::New(call.env(), *isText) : Napi::Value();
}

Napi::Value convertNumber(Call& call) {
  const std::string text = call.text(0);
  json::Number number;
  Buffer item;
  if (!json::parseNumber(text, number) || !json::appendNumber(item, number)) return {};
  return toArrayBuffer(call.env(), item.view());
}

const Feature kFeature([](Exports& exports) {
  exports.define<convertNumber>("convertNumber");
  exports.define<adviseOnFormat>("adviseOnFormat");
  exports.define<isStartOfText>("startsText");
  exports.define<createConverter>("createConverter");
  exports.define<pushText>("pushText");
  exports.define<pushTextAside>("pushTextAside");
  exports.define<tell<&json::TextConverter::end>>("endText");
  exports.define<tell<&json::TextConverter::cut>>("cutText");
  exports.define<tell<&json::TextConverter::pause>>("pauseText");
  exports.define<takeConverted>("takeConverted");
  exports.define<tallyOf>("tallyOf");
});

}  // namespace
}  // namespace cborseek::binding
