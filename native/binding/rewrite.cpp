// The import of another producer's CBOR.
#include "binding/codec.hpp"
#include "cbor/value/fields.hpp"
#include "formats/cbor/rewriter.hpp"

namespace cborseek::binding {
namespace {

// Cuts `item` down to the elements of the arrays at `path`, and returns their number.
uint64_t keepElements(Buffer& item, const std::string& path, uint64_t offset) {
  FieldSet paths;
  paths.add(path);
  FieldReader fields(paths);
  BytesResolver resolver(item.view(), {.maxDepth = kDepthCeiling});
  fields.look(*resolver, {});
  const Found found = fields.find(0);
  if (found.places.empty()) fail(code::kPathAbsent, "`items` leads nowhere", offset);
  Buffer elements;
  uint64_t count = 0;
  for (const Place& place : found.places) {
    const Value array = resolver->resolve(place);
    if (array.kind != Kind::Array) fail(code::kWrongType, "`items` must lead to an array", offset);
    const uint64_t end = skip(resolver->reader(), array.head);
    elements.append(item.view().subspan(array.body, end - array.body));
    count += array.argument;
  }
  item = std::move(elements);
  return count;
}

Napi::Value rewriteFromStream(Call& call) {
  Splitter& splitter = call.object<Stream>(0).splitter;
  const uint64_t position = splitter.count();
  call.blame(call.text(2));
  call.set(Register::B, 0);
  try {
    const std::optional<uint64_t> item = splitter.next();
    if (!item) return {};
    call.set(Register::B, 1);
    Buffer out;
    Rewriter(splitter.resolver()).write({*item}, out);
    call.set(Register::A, call[1].IsUndefined() ? 1 : keepElements(out, call.text(1), *item));
    return toArrayBuffer(call.env(), out.view());
  } catch (Error& error) {
    if (error.offset) error.item = position;
    throw;
  }
}

const Feature kFeature([](Exports& exports) {
  exports.define<rewriteFromStream>("rewriteFromStream");
});

}  // namespace
}  // namespace cborseek::binding
