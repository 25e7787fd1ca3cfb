// The walk over documents, look-ups, the conversion to CBOR and the importer, on C-BSON.
#include <cstdlib>

#include "formats/cbson/documents.hpp"
#include "formats/cbson/importer.hpp"
#include "formats/cbson/lookup.hpp"
#include "read/tape/tape_writer.hpp"
#include "support.hpp"

namespace cborseek::fuzz {
namespace {

cbson::Codec& cbsonCodec() {
  static cbson::Codec codec = [] {
    cbson::Codec made;
    for (uint16_t id = 101; id < 256; ++id)
      made.names.add(id, std::to_string(id), std::to_string(id));
    return made;
  }();
  return codec;
}

// Whatever the converter accepts is one CBOR item that decodes, with no key twice.
bool convertCbson(Reader& in, const cbson::Element& value, cbson::Form form, Buffer& cbor) {
  if (!attempt([&] { cbsonCodec().toCbor(in, value, {form, kSmallLimits}, cbor); })) return false;
  static TapeWriter tape;
  if (tape.stale()) tape.forget();
  BytesResolver resolver(cbor.view(), {.maxDepth = kSmallLimits.maxDepth + cbson::kScalarDepth});
  uint64_t end = 0;
  attempt([&] { end = tape.write(*resolver, Place{}, {.strict = true}); });
  if (end != cbor.size()) std::abort();
  return true;
}

// In a sound document, a look-up finds what a walk finds, with or without an offset table.
void lookUpFields(Reader& in, const cbson::Element& document, bool sound) {
  cbson::Elements fields(in, document);
  for (int left = 32; left > 0; --left) {
    const std::optional<cbson::Element> field = fields.next();
    if (!field) return;
    std::optional<cbson::Element> found;
    attempt([&] {
      found = cbson::fieldOf(in, document, field->key);
      if (!found) return;
      Buffer cbor;
      convertCbson(in, *found, cbson::Form::StoredTypes, cbor);
      cbson::Arrays arrays;
      cbson::follow(in, arrays, cbsonCodec().names, document,
                    Path(std::to_string(field->key) + ".-1.110"));
    });
    if (sound && (!found || found->span.begin != field->span.begin)) std::abort();
  }
}

void readCbson(ByteView bytes, Buffer& log) {
  cbson::Documents documents(std::make_shared<MemorySource>(bytes));
  for (uint64_t n = 0; const std::optional<cbson::Element> document = documents.at(n); ++n) {
    Buffer cbor;
    const bool sound = convertCbson(documents.reader(), *document, cbson::Form::Log, cbor);
    if (sound) log.append(cbor.view());
    attempt([&] { lookUpFields(documents.reader(), *document, sound); });
  }
}

Buffer importCbson(ByteView bytes, size_t chunk) {
  cbson::Importer importer(kSmallLimits, true);
  attempt([&] {
    for (size_t at = 0; at < bytes.size(); at += chunk)
      importer.push(cbsonCodec(), bytes.subspan(at, std::min(chunk, bytes.size() - at)));
    importer.end(false);
  });
  Buffer log;
  importer.takeReady([&](ByteView items, uint64_t /*count*/) { log.append(items); });
  return log;
}

}  // namespace
}  // namespace cborseek::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace cborseek::fuzz;
  cborseek::Buffer log;
  attempt([&] { readCbson({data, size}, log); });
  if (!std::ranges::equal(log.view(), importCbson({data, size}, 1 + size % 61).view()))
    std::abort();
  return 0;
}
