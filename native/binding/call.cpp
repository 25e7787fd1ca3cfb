#include "binding/call.hpp"

#include <uv.h>

#include <system_error>

namespace cborseek::binding {
namespace {

// Mirror `Native.Flag` and `Native.TapeState`.
enum Flag : uint8_t { ReplaceInvalidUtf8 = 1, Strict = 2, PreserveKeywords = 4 };
enum TapeState : uint8_t { Oversized = 1, KeySetsFull = 2 };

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

Napi::Value Connection::toError(const std::exception_ptr& thrown, const std::string& file) const {
  const Napi::Env env = makeError.Env();
  const auto make = [&](const Error& error) {
    return makeError.Call({Napi::String::New(env, error.code.name),
                           Napi::String::New(env, error.what()),
                           file.empty() ? env.Undefined() : Napi::String::New(env, file),
                           optionalNumber(env, error.offset), optionalNumber(env, error.item)});
  };
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    return make(error);
  } catch (const std::system_error& error) {
    return make(Error({uv_err_name(uv_translate_sys_error(error.code().value()))}, error.what()));
  } catch (const std::bad_alloc&) {
    return make(Error({"ENOMEM"}, "out of memory"));
  } catch (const std::exception& error) {
    return make(Error({"ERR_INTERNAL"}, error.what()));
  }
}

std::shared_ptr<const File> Call::file(size_t argument) const {
  return std::make_shared<const File>(uv_get_osfhandle(static_cast<int>(integer(argument))));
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

Napi::ArrayBuffer toArrayBuffer(Napi::Env env, ByteView bytes) {
  const MemorySource source(bytes);
  Reader in(source);
  return toArrayBuffer(env, in, {0, bytes.size()});
}

Napi::ArrayBuffer toArrayBuffer(Napi::Env env, Reader& in, Span span) {
  // Node 20 cannot view a larger one.
  constexpr uint64_t kLargest = uint64_t{1} << 32;
  if (span.size() > kLargest)
    failLimit("the size of a buffer", "JavaScript's own", kLargest, span.begin);
  Napi::ArrayBuffer buffer = Napi::ArrayBuffer::New(env, span.size());
  auto* to = static_cast<uint8_t*>(buffer.Data());
  in.stream(span, [&](ByteView piece) { to = std::ranges::copy(piece, to).out; });
  return buffer;
}

Napi::Value deliverTape(const Call& call, Reader& in) {
  Connection& connection = call.connection();
  const Tape& tape = connection.tapeWriter.tape();
  const std::vector<Tape::Part>& parts = tape.parts();
  const bool oversized = tape.words().size() > connection.words.size();
  call.set(Register::TapeState, (oversized ? Oversized : 0) |
                                    (connection.tapeWriter.keySets().full() ? KeySetsFull : 0));
  call.set(Register::TapeBytes, tape.words().size());
  if (!oversized) {
    std::ranges::copy(tape.words(), connection.words.begin());
    if (parts.empty()) return {};
    if (parts.size() == 1 && parts[0].type == Tape::Part::Type::Narrow &&
        parts[0].span.size() <= Tape::kPartSize)
      return toPart(call.env(), tape, parts[0], in);
  }

  // Checked before the text is made, since running out of heap ends the process.
  constexpr uint64_t kWorthChecking = uint64_t{16} << 20;
  if (const uint64_t cost = connection.tapeWriter.heapCost(); cost > kWorthChecking) {
    connection.host.Get("requireHeap").As<Napi::Function>().Call({toNumber(call.env(), cost)});
  }
  Napi::Array list = Napi::Array::New(call.env(), parts.size());
  uint32_t count = 0;
  for (const Tape::Part& part : parts) list.Set(count++, toPart(call.env(), tape, part, in));
  if (oversized) list.Set(count, toArrayBuffer(call.env(), tape.words()));
  return list;
}

}  // namespace cborseek::binding
