// The index builder, for bytes that the caller holds.
#include "binding/index.hpp"

#include "binding/handle.hpp"
#include "read/mistaken_format.hpp"
#include "read/whole_check.hpp"

namespace cborseek::binding {
namespace {

// Empty once it has been freed.
struct BuilderSlot {
  std::unique_ptr<IndexBuilder> builder;
  std::unique_ptr<FrameDraft> frame{};
};

Napi::Value createBuilder(Call& call) {
  return wrapBuilder(call.env(), startBuilder(toRecipe(call[0]), 0));
}

// What `inherit` takes from a sealed file, as fields of a `Native.IndexRequest`.
Napi::Value inheritFrom(const Reading& reading) {
  const Napi::Env env = reading.call.env();
  const Recipe recipe = inherit(toRecipe(reading.call[1]), *reading.navigator.snapshot());
  Napi::Object result = Napi::Object::New(env);
  for (const auto& [name, list] :
       {std::pair("summarize", recipe.summarize), {"words", recipe.words}}) {
    if (list) result.Set(name, toTexts(env, *list));
  }
  return result;
}

Napi::Value freeBuilder(Call& call) {
  call.object<BuilderSlot>(0) = {};
  return {};
}

Napi::Value addItems(Call& call) {
  IndexBuilder& builder = builderOf(call, 0);
  builder.add(call.bytes(1));
  return toNumber(call.env(), builder.count());
}

Napi::Value draftFrame(Call& call) {
  IndexBuilder& builder = builderOf(call, 0);
  StripeWriter* stripes = builder.stripes();
  const bool staysOutside = call[1].As<Napi::Boolean>() && stripes != nullptr &&
                            stripes->store(true).prefersOutside(builder.end());
  const auto& frame = call.object<BuilderSlot>(0).frame = builder.frame({staysOutside});
  Napi::Object result = Napi::Object::New(call.env());
  result.Set("size", toNumber(call.env(), frame->span().size()));
  result.Set("staysOutside", staysOutside);
  return result;
}

Napi::Value readFrame(Call& call) {
  const std::unique_ptr<FrameDraft>& frame = call.object<BuilderSlot>(0).frame;
  if (!frame) throw Error(code::kClosed, "the writer has been closed");
  const uint64_t begin = frame->span().begin + std::min(call.integer(1), frame->span().size());
  Buffer bytes;
  Reader(*frame).appendTo(bytes, {begin, std::min(begin + call.integer(2), frame->span().end)});
  return toArrayBuffer(call.env(), bytes.view());
}

Napi::Value indexBytes(Call& call) {
  const MemorySource source(call.bytes(0));
  const uint64_t begin = call.integer(2);
  Reader whole(source);
  if (begin > whole.end()) fail(code::kInvalidArgument, "`offset` lies past the end", begin);
  requireSound(call.bytes(0), begin);
  const std::optional<Frame> old = findFrame(whole, begin);
  Reader data(source, old ? old->span.begin : whole.end());
  refuseMistakenFormat(data, begin);

  const Recipe recipe = toRecipe(call[1]);
  const std::unique_ptr<IndexBuilder> owned = startBuilder(recipe, begin);
  IndexBuilder& builder = *owned;
  const ItemScanner scanner = builder.addAll(data, {});
  if (const std::optional<Error>& damage = scanner.damage()) throw Error(*damage);
  if (recipe.index.kind == FileKind::Document && builder.count() == 0)
    fail(code::kTruncated, "there is no value", begin);
  if (builder.end() != data.end())
    fail(code::kTrailingData, "more bytes follow the document", builder.end());

  Napi::Object result = Napi::Object::New(call.env());
  result.Set("dataEnd", toNumber(call.env(), builder.end()));
  result.Set("nodes", toNumber(call.env(), builder.nodeCount()));
  result.Set("frame", toArrayBuffer(call.env(), builder.frame()->bytes().view()));
  return result;
}

const Feature kFeature([](Exports& exports) {
  exports.define<createBuilder>("createBuilder");
  exports.define<onHandle<inheritFrom>>("inheritIndex");
  exports.define<freeBuilder>("freeBuilder");
  exports.define<addItems>("addItems");
  exports.define<draftFrame>("draftFrame");
  exports.define<readFrame>("readFrame");
  exports.define<indexBytes>("indexBytes");
});

}  // namespace

Napi::Value wrapBuilder(Napi::Env env, std::unique_ptr<IndexBuilder> builder) {
  return wrap(env, std::make_unique<BuilderSlot>(BuilderSlot{std::move(builder)}));
}

IndexBuilder& builderOf(const Call& call, size_t argument) {
  const std::unique_ptr<IndexBuilder>& builder = call.object<BuilderSlot>(argument).builder;
  if (!builder) throw Error(code::kClosed, "the writer has been closed");
  return *builder;
}

Recipe toRecipe(Napi::Value request) {
  const auto field = [&](const char* name) {
    return Call::toInteger(request.As<Napi::Object>().Get(name));
  };
  Recipe recipe;
  recipe.index = {static_cast<FileKind>(field("kind")), field("stride"), field("indexMin"),
                  field("leastNodeItem")};
  if (const Napi::Value wanted = request.As<Napi::Object>().Get("checksums"); wanted.IsBoolean())
    recipe.checksums = wanted.As<Napi::Boolean>().Value();
  for (const auto& [name, wanted] :
       {std::pair("summarize", &recipe.summarize), {"words", &recipe.words}}) {
    const Napi::Value given = request.As<Napi::Object>().Get(name);
    if (!given.IsArray()) continue;
    const auto list = given.As<Napi::Array>();
    std::vector<std::string>& paths = wanted->emplace();
    for (uint32_t i = 0; i < list.Length(); ++i) paths.push_back(list.Get(i).As<Napi::String>());
  }
  return recipe;
}

}  // namespace cborseek::binding
