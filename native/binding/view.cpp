// `cursor.view()`. The source's own mapping never reaches JavaScript, since `close` could not take
// it back safely. A view is a copy, or on request a private mapping that lasts until it is
// collected.
#include "binding/handle.hpp"
#include "storage/os/mapping.hpp"

namespace cborseek::binding {
namespace {

// Below this a copy is quicker than a mapping and its page faults.
constexpr uint64_t kLeastMapped = uint64_t{64} << 10;
// The collector does not know that mappings are scarce.
constexpr int kMostMapped = 1024;

struct View {
  explicit View(std::unique_ptr<Mapping> mapped) : mapping(std::move(mapped)) { ++live; }
  View(const View&) = delete;
  View& operator=(const View&) = delete;
  ~View() { --live; }

  static inline std::atomic<int> live = 0;
  std::unique_ptr<Mapping> mapping;
};

// Empty where the runtime forbids external buffers, as Electron does, or the file system mappings.
Napi::Value mapView(Napi::Env env, const File& file, Span span) {
  auto view = std::make_unique<View>(Mapping::of(file, span, Mapping::Mode::Private));
  if (!view->mapping) return {};
  const auto release = [](auto /*env*/, void* /*bytes*/, void* owned) {
    std::unique_ptr<View>{static_cast<View*>(owned)};
  };
  napi_value buffer = nullptr;
  const napi_status status = napi_create_external_arraybuffer(
      env, view->mapping->bytes().data(), span.size(), release, view.get(), &buffer);
  if (status == napi_no_external_buffers_allowed) return {};
  // Node owns the view from here, even if it then failed.
  (void)view.release();
  if (status != napi_ok) throw Napi::Error::New(env);
  return {env, buffer};
}

Napi::Value view(const Reading& reading) {
  const Napi::Env env = reading.call.env();
  Resolver& resolver = reading.navigator.resolver();
  Value bytes = resolver.resolve(reading.place());
  while (bytes.kind == Kind::Tag) bytes = resolver.resolve({bytes.body});
  if (bytes.kind != Kind::Bytes)
    fail(code::kWrongType, "only a byte string has a view", bytes.head);
  if (bytes.indefinite) return toArrayBuffer(env, resolver.content(bytes).bytes);

  const uint64_t most = resolver.limits().maxItemBytes;
  if (bytes.argument > most) failLimit("the size of a value", "maxItemBytes", most, bytes.head);
  const Span span{bytes.body, bytes.body + bytes.argument};
  const File* file = resolver.reader().source().plainFile();
  const bool mappable = reading.call[1].ToBoolean() && file != nullptr &&
                        span.size() >= kLeastMapped && View::live < kMostMapped;
  // A mapping would go around the checksums.
  if (mappable) resolver.reader().stream(span, [](ByteView /*passed*/) {});
  const Napi::Value mapped = mappable ? mapView(env, *file, span) : Napi::Value();
  return mapped.IsEmpty() ? toArrayBuffer(env, resolver.reader(), span) : mapped;
}

const Feature kFeature([](Exports& exports) { exports.define<retriedOnHandle<view>>("view"); });

}  // namespace
}  // namespace cborseek::binding
