// The entry point. The addon exports only `connect`, so it holds no state that two facades share.
#include <list>

#include "binding/call.hpp"

namespace cborseek::binding {
namespace {

using Connections = std::list<Connection>;

Napi::Value connect(const Napi::CallbackInfo& info) {
  const auto host = info[0].As<Napi::Object>();
  Connection& connection = info.Env().GetInstanceData<Connections>()->emplace_back();
  connection.host = Napi::Persistent(host);
  connection.makeError = Napi::Persistent(host.Get("makeError").As<Napi::Function>());
  connection.words = Call::toBytes(host.Get("words"));
  auto positions = host.Get("positions").As<Napi::Float64Array>();
  connection.positions = {positions.Data(), positions.ElementLength()};
  auto registers = host.Get("registers").As<Napi::Float64Array>();
  connection.registers = {registers.Data(), registers.ElementLength()};
  if (connection.registers.size() < static_cast<size_t>(Register::Count)) {
    throw Napi::Error::New(info.Env(), "the addon was built for another version of cborseek");
  }

  const Napi::Object object = Napi::Object::New(info.Env());
  Exports exports(object, connection);
  for (const Feature* feature = Feature::first; feature != nullptr; feature = feature->next)
    feature->define(exports);
  return object;
}

Napi::Object initialize(Napi::Env env, Napi::Object exports) {
  env.SetInstanceData(std::make_unique<Connections>().release());
  exports.Set("connect", Napi::Function::New<connect>(env, "connect"));
  return exports;
}

}  // namespace

NODE_API_MODULE(cborseek, initialize)

}  // namespace cborseek::binding
