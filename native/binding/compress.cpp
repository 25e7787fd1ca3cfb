#include "tools/compress/compress.hpp"

#include "binding/task.hpp"
#include "read/open_source.hpp"
#include "storage/zstd/decoder.hpp"

namespace cborseek::binding {
namespace {

uint64_t field(const Call& call, const char* name) {
  return Call::toInteger(call[2].As<Napi::Object>().Get(name));
}

// The input is opened on the task's thread, since an ordinary .zst takes a pass to open.
template <class Convert>
Napi::Value startConverting(Call& call, const Convert& convert) {
  call.blame(call[2].As<Napi::Object>().Get("name").As<Napi::String>());
  return startTask(call, 3,
                   [input = call.file(0), output = call.file(1),
                    path = absolutePath(std::string(call.blamed())), convert](Progress& progress) {
                     convert(openSource(input, path), *output, progress);
                     return Finish();
                   });
}

Napi::Value compressFile(Call& call) {
  const CompressOptions options{
      call[2].As<Napi::Object>().Get("level").As<Napi::Number>(),
      call[2].As<Napi::Object>().Get("frameSize").IsNumber() ? field(call, "frameSize") : 0,
      field(call, "threads"),
      absolutePath(call[2].As<Napi::Object>().Get("name").As<Napi::String>())};
  return startConverting(call, [options](auto content, const File& output, Progress& progress) {
    compress(std::move(content), output, options, progress);
  });
}

Napi::Value decompressFile(Call& call) {
  const uint64_t threads = field(call, "threads");
  const std::string path =
      absolutePath(call[2].As<Napi::Object>().Get("output").As<Napi::String>());
  return startConverting(
      call, [threads, path](const auto& content, const File& output, Progress& progress) {
        decompress(content, output, path, threads, progress);
      });
}

Napi::Value createDecompressor(Call& call) {
  return wrap(call.env(), std::make_unique<zstd::Decoder>());
}

Napi::Value decompressSome(Call& call) {
  const zstd::Decoder::Step step =
      call.object<zstd::Decoder>(0).step(call.bytes(1), Call::toBytes(call[2]));
  call.blame(call.text(3));
  if (step.fault) {
    throw Error(step.fault->isLimit ? code::kLimit : code::kBadCompression,
                std::string("a zstd frame cannot be read: ") + step.fault->reason);
  }
  call.set(Register::A, step.consumed);
  call.set(Register::B, step.produced);
  return Napi::Boolean::New(call.env(), step.endsFrame);
}

const Feature kFeature([](Exports& exports) {
  exports.define<createDecompressor>("createDecompressor");
  exports.define<decompressSome>("decompressSome");
  exports.define<compressFile>("compress");
  exports.define<decompressFile>("decompress");
});

}  // namespace
}  // namespace cborseek::binding
