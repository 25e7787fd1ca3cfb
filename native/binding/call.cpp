#include "binding/call.hpp"

#include <system_error>

#include "binding/system.hpp"

namespace cborseek::binding {
namespace {

enum Flag : uint8_t { ReplaceInvalidUtf8 = 1, Strict = 2, PreserveKeywords = 4 };
enum TapeState : uint8_t {
  // The words are not in `Host.words` but are the last part.
  Oversized = 1,
  // Tells the facade that calling `forgetNumbering` would help the core.
  Stale = 2,
};

// Less than this is not worth a call to JavaScript, to look at its heap or to allocate.
constexpr uint64_t kWorthWeighing = uint64_t{1} << 20;

Napi::Value optionalNumber(Napi::Env env, std::optional<uint64_t> value) {
  return value ? toNumber(env, *value) : env.Undefined();
}

Napi::Value toPart(Napi::Env env, const Tape& tape, const Tape::Part& part, Reader& in) {
  const Span span = part.span;
  if (part.type == Tape::Part::Type::SourceBytes) return toArrayBuffer(env, in, span);
  if (part.type == Tape::Part::Type::Wide) {
    return Napi::String::New(env, reinterpret_cast<const char16_t*>(&tape.wide()[span.begin]),
                             span.size() / 2);
  }
  napi_value text = nullptr;
  const napi_status status =
      napi_create_string_latin1(env, &asText(tape.narrow())[span.begin], span.size(), &text);
  if (status != napi_ok) throw Napi::Error::New(env);
  return {env, text};
}

}  // namespace

// It allocates nothing in C++, since nobody would catch a second `std::bad_alloc`.
Napi::Value Connection::toError(const std::exception_ptr& thrown, std::string_view file) const {
  const Napi::Env env = makeError.Env();
  const auto make = [&](const char* code, const char* cause, std::optional<uint64_t> offset = {},
                        std::optional<uint64_t> item = {}, const char* option = nullptr,
                        const char* remedy = nullptr) {
    const auto textOf = [&](const char* text) {
      return text == nullptr ? env.Undefined() : Napi::String::New(env, text);
    };
    return makeError.Call(
        {Napi::String::New(env, code), Napi::String::New(env, cause),
         file.empty() ? env.Undefined() : Napi::String::New(env, file.data(), file.size()),
         optionalNumber(env, offset), optionalNumber(env, item), textOf(option), textOf(remedy)});
  };
  try {
    std::rethrow_exception(thrown);
  } catch (const FailureInFile& failure) {
    return toError(failure.cause, failure.file);
  } catch (const Error& error) {
    return make(error.code.name, error.what(), error.offset, error.item, error.option,
                error.remedy);
  } catch (const std::system_error& error) {
    return make(systemCode(error.code().value()).c_str(), error.what());
  } catch (const NotFetched&) {
    return make("ERR_NOT_FETCHED",
                "this needs bytes that its index does not foretell; download the file to read it");
  } catch (const std::bad_alloc&) {
    return make("ENOMEM", "out of memory");
  } catch (const std::exception& error) {
    return make("ERR_INTERNAL", error.what());
  }
}

std::string absolutePath(const std::string& name) {
  if (name.empty() || name[0] == '/') return name;
  std::error_code failed;
  const std::u8string path =
      std::filesystem::absolute(std::u8string(name.begin(), name.end()), failed).u8string();
  return {path.begin(), path.end()};
}

void Connection::requireHeap(uint64_t bytes, const char* what, const char* remedy) const {
  if (bytes < kWorthWeighing) return;
  const Napi::Env env = host.Env();
  host.Get("requireHeap")
      .As<Napi::Function>()
      .Call({toNumber(env, bytes), Napi::String::New(env, what), Napi::String::New(env, remedy)});
}

std::shared_ptr<const File> Call::file(size_t argument) const {
  return std::make_shared<const File>(handleOf(static_cast<int>(integer(argument))));
}

Limits Call::limits() const {
  return {static_cast<uint32_t>(get(Register::MaxDepth)), get(Register::MaxItemBytes),
          get(Register::MaxElements), get(Register::MaxExpansion)};
}

DecodeOptions Call::decodeOptions() const {
  const uint64_t flags = get(Register::Flags);
  return {(flags & ReplaceInvalidUtf8) != 0, (flags & Strict) != 0,
          (flags & PreserveKeywords) != 0};
}

std::span<uint8_t> Call::toBytes(Napi::Value typedArray) {
  size_t length = 0;
  void* data = nullptr;
  const napi_status status = napi_get_typedarray_info(typedArray.Env(), typedArray, nullptr,
                                                      &length, &data, nullptr, nullptr);
  if (status != napi_ok) throw Napi::Error::New(typedArray.Env());
  return {static_cast<uint8_t*>(data), length};
}

Napi::Uint8Array allocate(Napi::Env env, size_t size) {
  if (size < kWorthWeighing) return Napi::Buffer<uint8_t>::New(env, size);
  // Node-API ends the process where JavaScript throws.
  const auto buffer = env.Global().Get("Buffer").As<Napi::Object>();
  try {
    const auto make = buffer.Get("allocUnsafeSlow").As<Napi::Function>();
    return make.Call(buffer, {toNumber(env, size)}).As<Napi::Uint8Array>();
  } catch (const Napi::Error&) {
    throw std::bad_alloc();
  }
}

Napi::ArrayBuffer toArrayBuffer(Napi::Env env, ByteView bytes) {
  const MemorySource source(bytes);
  Reader in(source);
  return toArrayBuffer(env, in, {0, bytes.size()});
}

Napi::ArrayBuffer toArrayBuffer(Napi::Env env, Reader& in, Span span) {
  // Node 20 cannot make a typed array over a larger buffer.
  constexpr uint64_t kLargest = uint64_t{1} << 32;
  if (span.size() > kLargest)
    failLimit("the size of a buffer", "JavaScript's own", kLargest, span.begin);
  Napi::ArrayBuffer buffer = span.size() < kWorthWeighing
                                 ? Napi::ArrayBuffer::New(env, span.size())
                                 : allocate(env, span.size()).ArrayBuffer();
  auto* to = static_cast<uint8_t*>(buffer.Data());
  in.stream(span, [&](ByteView piece) { to = std::ranges::copy(piece, to).out; });
  return buffer;
}

Napi::Value deliverTape(const Call& call, Reader& in) {
  Connection& connection = call.connection();
  const Tape& tape = connection.tapeWriter.tape();
  const std::vector<Tape::Part>& parts = tape.parts();
  const uint64_t cost = connection.tapeWriter.heapCost();
  connection.requireHeap(cost, "the value", "read it through a cursor");
  call.set(Register::TapeCost, cost);
  const bool oversized = tape.words().size() > connection.words.size();
  call.set(Register::TapeState,
           (oversized ? Oversized : 0) | (connection.tapeWriter.stale() ? Stale : 0));
  call.set(Register::TapeBytes, tape.words().size());
  if (!oversized) {
    std::ranges::copy(tape.words(), connection.words.begin());
    if (parts.empty()) return {};
    if (parts.size() == 1 && parts[0].type == Tape::Part::Type::Narrow &&
        parts[0].span.size() <= Tape::kPartSize)
      return toPart(call.env(), tape, parts[0], in);
  }

  Napi::Array list = Napi::Array::New(call.env(), parts.size());
  uint32_t count = 0;
  for (const Tape::Part& part : parts) list.Set(count++, toPart(call.env(), tape, part, in));
  if (oversized) list.Set(count, toArrayBuffer(call.env(), tape.words()));
  return list;
}

}  // namespace cborseek::binding
