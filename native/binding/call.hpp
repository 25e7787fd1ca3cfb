// What every function of the addon is built from. types/ declares those functions.
#pragma once

#include <napi.h>

#include <exception>
#include <optional>

#include "read/tape/tape_writer.hpp"
#include "storage/os/file.hpp"

namespace cborseek::binding {

// Numbers cross in a shared `Float64Array`, at a fraction of the cost of arguments and results.
// Numbers cross in registers, at a fraction of the cost of arguments and results.
enum class Register : uint8_t {
  // With the next two, a place: the offset of the top-level item that holds a value.
  Item,
  // The value's offset. As a result, -1 if there is no value.
  Offset,
  // 0, or for a shaped row the offset of its keys, or for a cell minus its array's tag.
  Context,
  A,
  B,
  TapeState,
  TapeBytes,
  // About the most of the heap that the tape's value can take.
  TapeCost,
  // With the limits, the settings.
  Flags,
  MaxDepth,
  MaxItemBytes,
  MaxElements,
  MaxExpansion,
  Count,
};

class Tasks;

// One copy of the facade's view of the addon. Workers, and copies of the package, have one each.
struct Connection {
  Napi::FunctionReference makeError;
  std::span<double> registers;
  // Where a tape's words go if they fit.
  std::span<uint8_t> words;
  // Where the facade lists the records of a batch.
  std::span<double> positions;
  // Where the facade encodes the steps of a look-up.
  std::span<uint8_t> steps;
  Napi::ObjectReference host;
  Napi::ObjectReference stepsOwner;
  TapeWriter tapeWriter;
  // Null until the first task creates it.
  std::shared_ptr<Tasks> tasks;

  // Errors are made by the facade, so that they are instances of its class in its realm.
  Napi::Value toError(const std::exception_ptr& thrown, std::string_view file) const;
  // Throws `ERR_LIMIT` unless the JavaScript heap has room for this many more bytes.
  void requireHeap(uint64_t bytes, const char* what, const char* remedy) const;
};

// The arguments, the registers and the connection of one call from JavaScript. The facade has
// checked the arguments' types and ranges.
class Call {
 public:
  explicit Call(const Napi::CallbackInfo& info) : info_(info) {}

  Napi::Env env() const { return info_.Env(); }
  Connection& connection() const { return *static_cast<Connection*>(info_.Data()); }
  Napi::Value operator[](size_t argument) const { return info_[argument]; }

  double& operator[](Register name) const {
    return connection().registers[static_cast<size_t>(name)];
  }
  uint64_t get(Register name) const {
    return static_cast<uint64_t>(static_cast<int64_t>((*this)[name]));
  }
  void set(Register name, uint64_t value) const {
    (*this)[name] = static_cast<double>(static_cast<int64_t>(value));
  }

  uint64_t integer(size_t argument) const { return toInteger(info_[argument]); }
  std::string text(size_t argument) const { return info_[argument].As<Napi::String>(); }
  // Valid until JavaScript runs again.
  ByteView bytes(size_t argument) const { return toBytes(info_[argument]); }
  // A duplicate of the file descriptor that the argument holds.
  std::shared_ptr<const File> file(size_t argument) const;

  template <class T>
  T& object(size_t argument) const {
    return *info_[argument].As<Napi::External<T>>().Data();
  }

  // Returns the limits that `loadSettings` left in the registers.
  Limits limits() const;
  DecodeOptions decodeOptions() const;

  // The file to name in an error from this call. A view spares the calls that must be quick a copy.
  void blame(std::string file) { blamed_ = ownedName_ = std::move(file); }
  void blameWhileAlive(std::string_view file) { blamed_ = file; }
  std::string_view blamed() const { return blamed_; }

  static uint64_t toInteger(Napi::Value value) {
    return static_cast<uint64_t>(value.As<Napi::Number>().Int64Value());
  }
  static std::span<uint8_t> toBytes(Napi::Value typedArray);

 private:
  const Napi::CallbackInfo& info_;
  std::string ownedName_;
  std::string_view blamed_;
};

// A name by which to find a file's checkpoint, also after `process.chdir`. Empty stays empty.
std::string absolutePath(const std::string& name);

// Gives a C++ object to the garbage collector.
template <class T>
Napi::Value wrap(Napi::Env env, std::unique_ptr<T> object) {
  const Napi::Value external = Napi::External<T>::New(
      env, object.get(), [](Napi::Env /*env*/, T* owned) { std::unique_ptr<T>{owned}; });
  (void)object.release();
  return external;
}

inline Napi::Number toNumber(Napi::Env env, uint64_t value) {
  return Napi::Number::New(env, static_cast<double>(value));
}

// Allocates an array with its own memory, which the caller must fill. Throws `std::bad_alloc` on
// failure.
Napi::Uint8Array allocate(Napi::Env env, size_t size);

// A copy, as an `ArrayBuffer`.
Napi::ArrayBuffer toArrayBuffer(Napi::Env env, ByteView bytes);
Napi::ArrayBuffer toArrayBuffer(Napi::Env env, Reader& in, Span span);

// Hands the connection's tape to the facade, as a `Native.Parts`. `in` is what it was written from.
Napi::Value deliverTape(const Call& call, Reader& in);

using Function = Napi::Value (*)(Call&);

// The object that `connect` returns.
class Exports {
 public:
  Exports(Napi::Object object, Connection& connection) : object_(object), connection_(connection) {}

  // A function may return an empty `Napi::Value` for `undefined`.
  template <Function Run>
  void define(const char* name) {
    object_.Set(name, Napi::Function::New<guarded<Run>>(object_.Env(), name, &connection_));
  }

 private:
  template <Function Run>
  static Napi::Value guarded(const Napi::CallbackInfo& info) {
    Call call(info);
    try {
      return Run(call);
    } catch (const Napi::Error&) {
      throw;
    } catch (...) {
      napi_throw(info.Env(), call.connection().toError(std::current_exception(), call.blamed()));
      return {};
    }
  }

  Napi::Object object_;
  Connection& connection_;
};

// Each file of the binding has one of these at namespace scope, which adds its functions.
struct Feature {
  explicit Feature(void (*defineAll)(Exports&)) noexcept
      : define(defineAll), next(std::exchange(first, this)) {}

  static inline const Feature* first = nullptr;
  void (*define)(Exports&);
  const Feature* next;
};

template <class Texts>
Napi::Array toTexts(Napi::Env env, const Texts& texts) {
  Napi::Array array = Napi::Array::New(env);
  for (const std::string& text : texts) array.Set(array.Length(), text);
  return array;
}

}  // namespace cborseek::binding
