// The conversion of JSON text to CBOR items.
#include "binding/call.hpp"
#include "cbor/value/path.hpp"
#include "formats/json/converter.hpp"
#include "read/mistaken_format.hpp"

namespace cborseek::binding {
namespace {

struct JsonInput {
  JsonInput(json::Options options, std::string name)
      : converter(std::move(options)), file(std::move(name)) {}

  json::Converter converter;
  std::string file;
};

json::Converter& converterOf(Call& call) {
  auto& input = call.object<JsonInput>(0);
  call.blameWhileAlive(input.file);
  return input.converter;
}

Napi::Value createJsonConverter(Call& call) {
  const auto request = call[0].As<Napi::Object>();
  json::Options options;
  options.layout = static_cast<json::Layout>(Call::toInteger(request.Get("layout")));
  const Path items(request.Get("items").As<Napi::String>().Utf8Value());
  for (size_t i = 0; i < items.size(); ++i) options.steps.emplace_back(items.name(i, i + 1));
  options.badLines = static_cast<json::BadLines>(Call::toInteger(request.Get("badLines")));
  options.isLive = request.Get("isLive").ToBoolean();
  options.maxDepth = request.Get("maxDepth").As<Napi::Number>().Uint32Value();
  options.maxItemBytes = Call::toInteger(request.Get("maxItemBytes"));
  return wrap(call.env(), std::make_unique<JsonInput>(std::move(options), call.text(1)));
}

Napi::Value pushJson(Call& call) {
  converterOf(call).push(call.bytes(1));
  return {};
}

Napi::Value endJson(Call& call) {
  converterOf(call).end();
  return {};
}

Napi::Value cutJson(Call& call) {
  converterOf(call).cut();
  return {};
}

Napi::Value takeJsonItems(Call& call) {
  json::Converter& converter = converterOf(call);
  Napi::Value items;
  converter.takeReady([&](ByteView bytes, uint64_t count) {
    if (count != 0) items = toArrayBuffer(call.env(), bytes);
    call.set(Register::A, count);
  });
  call.set(Register::B, converter.badLineCount());
  return items;
}

Napi::Value listJsonProblems(Call& call) {
  Napi::Array list = Napi::Array::New(call.env());
  for (const std::string& problem : converterOf(call).problems()) list.Set(list.Length(), problem);
  return list;
}

Napi::Value keepsJsonText(Call& call) {
  return Napi::Boolean::New(call.env(), converterOf(call).keepsText());
}

Napi::Value adviseOnFormat(Call& call) {
  const std::optional<std::string> advice = adviceOnFormat(call.bytes(0));
  return advice ? Napi::String::New(call.env(), *advice) : Napi::Value();
}

const Feature kFeature([](Exports& exports) {
  exports.define<adviseOnFormat>("adviseOnFormat");
  exports.define<createJsonConverter>("createJsonConverter");
  exports.define<pushJson>("pushJson");
  exports.define<endJson>("endJson");
  exports.define<cutJson>("cutJson");
  exports.define<takeJsonItems>("takeJsonItems");
  exports.define<listJsonProblems>("listJsonProblems");
  exports.define<keepsJsonText>("keepsJsonText");
});

}  // namespace
}  // namespace cborseek::binding
