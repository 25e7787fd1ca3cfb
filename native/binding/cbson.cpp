// C-BSON: dictionaries, decoding, cursors and importing.
#include "binding/task.hpp"
#include "formats/cbson/documents.hpp"
#include "formats/cbson/importer.hpp"
#include "formats/cbson/lookup.hpp"
#include "read/open_source.hpp"

namespace cborseek::binding {
namespace {

struct CbsonDictionary {
  cbson::Codec codec;
  // Where a value that is being decoded is CBOR.
  Buffer scratch;
};

Napi::Value createCbsonNames(Call& call) {
  return wrap(call.env(), std::make_unique<CbsonDictionary>());
}

Napi::Value addCbsonName(Call& call) {
  call.object<CbsonDictionary>(0).codec.names.add(static_cast<uint16_t>(call.integer(1)),
                                                  call.text(2), call.text(3));
  return {};
}

Napi::Value tapeOf(const Call& call, CbsonDictionary& dictionary, Reader& in,
                   const cbson::Element& value) {
  const DecodeOptions options = call.decodeOptions();
  const cbson::Conversion conversion{
      call.get(Register::A) != 0 ? cbson::Form::StoredTypes : cbson::Form::Values, call.limits(),
      options.replaceInvalidUtf8};
  Buffer cbor = std::move(dictionary.scratch);
  const bool anyNamed = dictionary.codec.toCbor(in, value, conversion, cbor);
  call.set(Register::A, anyNamed ? 1 : 0);

  // The caller's limits are on the C-BSON, and have been applied.
  BytesResolver resolver(cbor.view(), {.maxDepth = conversion.limits.maxDepth + cbson::kScalarDepth,
                                       .maxItemBytes = cbor.size(),
                                       .maxElements = cbor.size()});
  try {
    call.connection().tapeWriter.write(*resolver, Place{}, options);
  } catch (Error& error) {
    error.offset = value.span.begin;
    throw;
  }
  const Napi::Value parts = deliverTape(call, resolver->reader());
  cbor.clear();
  dictionary.scratch = std::move(cbor);
  return parts;
}

Napi::Value decodeCbson(Call& call) {
  const MemorySource source(call.bytes(0));
  Reader in(source);
  const cbson::Element document = cbson::rootAt(in, 0);
  if (document.span.end != in.end()) {
    fail(code::kTrailingData, "more bytes follow the document; `openDocuments` reads several",
         document.span.end);
  }
  return tapeOf(call, call.object<CbsonDictionary>(1), in, document);
}

struct CbsonHandle {
  // Empty for bytes in memory.
  std::string name;
  std::shared_ptr<const File> file;
  // Empty once closed.
  std::shared_ptr<cbson::Documents> documents;
};

Napi::Value openCbson(Call& call) {
  auto handle = std::make_unique<CbsonHandle>();
  handle->name = call.text(1);
  call.blame(handle->name);
  if (call[0].IsNumber()) handle->file = call.file(0);
  // Bytes are copied, since the caller could detach or resize its buffer.
  handle->documents = std::make_shared<cbson::Documents>(
      handle->file ? openSource(handle->file) : openSource(Buffer(call.bytes(0))));
  return wrap(call.env(), std::move(handle));
}

Napi::Value closeCbson(Call& call) {
  call.object<CbsonHandle>(0) = {};
  return {};
}

// A call whose first argument is an open handle, and which may have a value in the registers.
struct CbsonReading {
  Reader& in() const { return handle.documents->reader(); }

  cbson::Element value() const {
    const auto type = static_cast<cbson::Type>(call.get(Register::Context));
    return {type, 0, {call.get(Register::Offset), call.get(Register::B)}};
  }

  // An absent value has the offset -1.
  Napi::Value found(const std::optional<cbson::Element>& element) const {
    call.set(Register::Offset, element ? element->span.begin : UINT64_MAX);
    if (element) {
      call.set(Register::B, element->span.end);
      call.set(Register::Context, static_cast<uint8_t>(element->type));
      call.set(Register::A, element->key);
    }
    return {};
  }

  Call& call;
  CbsonHandle& handle;
};

CbsonReading cbsonReadingOf(Call& call) {
  auto& handle = call.object<CbsonHandle>(0);
  call.blameWhileAlive(handle.name);
  if (!handle.documents) throw Error(code::kClosed, "it has been closed");
  if (handle.documents->reader().source().mappingFailed()) [[unlikely]] {
    handle.documents =
        std::make_shared<cbson::Documents>(openSource(handle.file, {}, FileSource::Mode::Read));
  }
  return {call, handle};
}

// Makes a `Function` of a function of a reading. A result counts only if the file stayed whole.
template <Napi::Value (*Run)(const CbsonReading&)>
Napi::Value onDocuments(Call& call) {
  const CbsonReading reading = cbsonReadingOf(call);
  try {
    // Held, since `refresh` replaces the handle's.
    const std::shared_ptr<cbson::Documents> documents = reading.handle.documents;
    return whileWhole(documents->reader().source(), [&] { return Run(reading); });
  } catch (Error& error) {
    if (error.offset && !error.item) error.item = call.get(Register::Item);
    throw;
  }
}

Napi::Value refreshCbson(const CbsonReading& reading) {
  CbsonHandle& handle = reading.handle;
  if (!handle.file) return {};
  handle.documents =
      std::make_shared<cbson::Documents>(handle.documents->continuedIn(openSource(handle.file)));
  return {};
}

// The task walks a copy, so that the handle stays usable meanwhile. Not `onDocuments`, whose check
// would throw after the task had started, and orphan its promise.
Napi::Value scanCbson(Call& call) {
  const CbsonReading reading = cbsonReadingOf(call);
  const std::weak_ptr<cbson::Documents> original = reading.handle.documents;
  auto copy = std::make_shared<cbson::Documents>(*reading.handle.documents);
  return startTask(reading.call, 1, [original, copy = std::move(copy)](Progress& progress) {
    copy->scan(&progress);
    return Finish([original, copy](Napi::Env env) {
      if (const auto documents = original.lock()) *documents = std::move(*copy);
      return env.Undefined();
    });
  });
}

Napi::Value countCbson(const CbsonReading& reading) {
  cbson::Documents& documents = *reading.handle.documents;
  documents.scan();
  reading.call.set(Register::A, documents.count());
  reading.call.set(Register::B, documents.end());
  if (!documents.damage()) return {};
  return reading.call.connection().toError(std::make_exception_ptr(*documents.damage()),
                                           reading.handle.name);
}

Napi::Value locateCbson(const CbsonReading& reading) {
  return reading.found(reading.handle.documents->at(reading.call.get(Register::Item)));
}

Napi::Value cbsonField(const CbsonReading& reading) {
  const auto id = static_cast<uint16_t>(reading.call.get(Register::A));
  return reading.found(cbson::fieldOf(reading.in(), reading.value(), id));
}

Napi::Value cbsonElement(const CbsonReading& reading) {
  const auto position = static_cast<int64_t>(reading.call[Register::A]);
  return reading.found(
      reading.handle.documents->arrays().element(reading.in(), reading.value(), position));
}

Napi::Value cbsonPath(const CbsonReading& reading) {
  const cbson::Names& names = reading.call.object<CbsonDictionary>(1).codec.names;
  return reading.found(cbson::follow(reading.in(), reading.handle.documents->arrays(), names,
                                     reading.value(), Path(reading.call.text(2))));
}

Napi::Value cbsonChild(const CbsonReading& reading) {
  const cbson::Element parent = reading.value();
  if (!parent.isContainer()) return reading.found({});
  cbson::Elements children(reading.in(), parent);
  if (const uint64_t previousEnd = reading.call.get(Register::A)) children.seek(previousEnd);
  return reading.found(children.next());
}

Napi::Value cbsonLength(const CbsonReading& reading) {
  reading.call.set(Register::A, cbson::lengthOf(reading.in(), reading.handle.documents->arrays(),
                                                reading.value())
                                    .value_or(UINT64_MAX));
  return {};
}

Napi::Value cbsonValue(const CbsonReading& reading) {
  return tapeOf(reading.call, reading.call.object<CbsonDictionary>(1), reading.in(),
                reading.value());
}

Napi::Value cbsonNumber(const CbsonReading& reading) {
  const Napi::Env env = reading.call.env();
  const cbson::Element value = reading.value();
  Reader& in = reading.in();
  const uint64_t at = value.span.begin;
  switch (value.type) {
    case cbson::Type::Int32: return Napi::Number::New(env, cbson::read<int32_t>(in, at));
    case cbson::Type::Int64: return Napi::BigInt::New(env, cbson::read<int64_t>(in, at));
    case cbson::Type::Double: return Napi::Number::New(env, cbson::read<double>(in, at));
    default: return {};
  }
}

Napi::Value cbsonRaw(const CbsonReading& reading) {
  return toArrayBuffer(reading.call.env(), reading.in(), reading.value().span);
}

struct CbsonInput {
  cbson::Importer importer;
  std::string file;
};

cbson::Importer& importerOf(Call& call) {
  auto& input = call.object<CbsonInput>(0);
  call.blameWhileAlive(input.file);
  return input.importer;
}

Napi::Value createCbsonImporter(Call& call) {
  cbson::Importer importer(call.limits(), call[0].As<Napi::Boolean>());
  return wrap(call.env(),
              std::make_unique<CbsonInput>(CbsonInput{std::move(importer), call.text(1)}));
}

Napi::Value pushCbson(Call& call) {
  importerOf(call).push(call.object<CbsonDictionary>(1).codec, call.bytes(2));
  return {};
}

Napi::Value endCbson(Call& call) {
  importerOf(call).end(call[1].As<Napi::Boolean>());
  return {};
}

Napi::Value takeCbsonItems(Call& call) {
  cbson::Importer& importer = importerOf(call);
  Napi::Value items;
  importer.takeReady([&](ByteView bytes, uint64_t count) {
    if (count != 0) items = toArrayBuffer(call.env(), bytes);
    call.set(Register::A, count);
  });
  call.set(Register::B, importer.skipped());
  return items;
}

Napi::Value listCbsonProblems(Call& call) {
  Napi::Array list = Napi::Array::New(call.env());
  for (const std::string& problem : importerOf(call).problems()) list.Set(list.Length(), problem);
  return list;
}

const Feature kFeature([](Exports& exports) {
  exports.define<createCbsonNames>("createCbsonNames");
  exports.define<addCbsonName>("addCbsonName");
  exports.define<decodeCbson>("decodeCbson");

  exports.define<openCbson>("openCbson");
  exports.define<closeCbson>("closeCbson");
  exports.define<onDocuments<refreshCbson>>("refreshCbson");
  exports.define<scanCbson>("scanCbson");
  exports.define<onDocuments<countCbson>>("countCbson");
  exports.define<onDocuments<locateCbson>>("locateCbson");
  exports.define<onDocuments<cbsonField>>("cbsonField");
  exports.define<onDocuments<cbsonElement>>("cbsonElement");
  exports.define<onDocuments<cbsonPath>>("cbsonPath");
  exports.define<onDocuments<cbsonChild>>("cbsonChild");
  exports.define<onDocuments<cbsonLength>>("cbsonLength");
  exports.define<onDocuments<cbsonValue>>("cbsonValue");
  exports.define<onDocuments<cbsonNumber>>("cbsonNumber");
  exports.define<onDocuments<cbsonRaw>>("cbsonRaw");

  exports.define<createCbsonImporter>("createCbsonImporter");
  exports.define<pushCbson>("pushCbson");
  exports.define<endCbson>("endCbson");
  exports.define<takeCbsonItems>("takeCbsonItems");
  exports.define<listCbsonProblems>("listCbsonProblems");
});

}  // namespace
}  // namespace cborseek::binding
