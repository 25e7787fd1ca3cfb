// Printing. Each call adds to a printer's output, which the facade then takes.
#include <system_error>

#include "binding/codec.hpp"
#include "binding/handle.hpp"
#include "formats/print/printer.hpp"
#include "storage/os/pipe.hpp"

namespace cborseek::binding {
namespace {

using print::Printer;

// A call returns after about this much input, so that the output stays in the processor's cache.
constexpr uint64_t kBatchBytes = uint64_t{128} << 10;

Napi::Value createPrinter(Call& call) {
  const auto given = call[1].As<Napi::Object>();
  const auto flag = [&](const char* name) { return given.Get(name).ToBoolean().Value(); };
  print::PrintOptions options{flag("replace"),
                              {},
                              flag("escapeFormulas"),
                              flag("colors"),
                              given.Get("highlight").As<Napi::String>()};
  const auto names = given.Get("columns").As<Napi::Array>();
  for (uint32_t i = 0; i < names.Length(); ++i)
    options.columns.push_back(names.Get(i).As<Napi::String>());
  return wrap(call.env(),
              std::make_unique<Printer>(static_cast<print::Format>(call.integer(0)), options));
}

void printRange(const Reading& reading, Printer& printer) {
  const Call& call = reading.call;
  Navigator& navigator = reading.navigator;
  const auto locate = [&](uint64_t position) -> std::optional<Place> {
    if (!reading.atLog()) return navigator.element(navigator.open(reading.place()), position);
    const std::optional<uint64_t> item = navigator.item(position);
    if (!item) return {};
    navigator.enter(*item);
    return Place{*item};
  };

  const uint64_t first = call.integer(2);
  const uint64_t count = call.integer(3);
  const bool reverse = call[4].As<Napi::Boolean>();
  for (uint64_t done = 0, read = 0;
       done < count && std::max<uint64_t>(read, printer.output().size()) < kBatchBytes;) {
    const std::optional<Place> record = locate(reverse ? first - done : first + done);
    if (!record) break;
    const Span span{record->offset, printer.print(navigator.resolver(), *record)};
    navigator.passed(span);
    read += span.size();
    call.set(Register::B, ++done);
  }
}

void printPlace(const Reading& reading, Printer& printer) {
  printer.print(reading.navigator.resolver(), reading.place());
}

// What was printed from a file that has changed must not pass for records.
template <void (*Print)(const Reading&, Printer&)>
Napi::Value printing(const Reading& reading) {
  auto& printer = reading.call.object<Printer>(1);
  try {
    whileWhole(reading.source(), [&] { Print(reading, printer); });
  } catch (const Error& error) {
    if (error.code == code::kFileChanged) printer.discard();
    throw;
  } catch (const std::system_error&) {
    printer.discard();
    throw;
  }
  return {};
}

Napi::Value printStream(Call& call) {
  Splitter& splitter = call.object<Stream>(0).splitter;
  auto& printer = call.object<Printer>(1);
  const uint64_t first = splitter.count();
  const uint64_t count = call.integer(2);
  uint64_t done = 0;
  try {
    while (done < count && printer.output().size() < kBatchBytes) {
      const std::optional<uint64_t> item = splitter.next();
      if (!item) break;
      printer.print(splitter.resolver(), {*item});
      call.set(Register::B, ++done);
    }
  } catch (Error& error) {
    if (error.offset) error.item = first + done;
    throw;
  }
  return {};
}

Napi::Value flushPrinter(Call& call) {
  call.object<Printer>(0).flush();
  return {};
}

Napi::Value learnColumns(Call& call) {
  return Napi::Boolean::New(call.env(), call.object<Printer>(0).learn(call[1].ToBoolean()));
}

Napi::Value takePrinted(Call& call) {
  Buffer& output = call.object<Printer>(0).output();
  const Napi::ArrayBuffer bytes = toArrayBuffer(call.env(), output.view());
  output.clear();
  return bytes;
}

Napi::Value printerLosses(Call& call) {
  const auto& printer = call.object<Printer>(0);
  Napi::Array fields = Napi::Array::New(call.env());
  for (const std::string& path : printer.omittedFields()) fields.Set(fields.Length(), path);
  Napi::Object losses = Napi::Object::New(call.env());
  losses.Set("replacedStrings", toNumber(call.env(), printer.replacedStrings()));
  losses.Set("omittedFields", fields);
  return losses;
}

Napi::Value readerIsLost(Call& call) {
  return Napi::Boolean::New(call.env(), hasLostReader(*call.file(0)));
}

const Feature kFeature([](Exports& exports) {
  exports.define<readerIsLost>("hasLostReader");
  exports.define<createPrinter>("createPrinter");
  exports.define<onHandle<printing<printRange>>>("printRange");
  exports.define<onHandle<printing<printPlace>>>("printPlace");
  exports.define<printStream>("printStream");
  exports.define<flushPrinter>("flushPrinter");
  exports.define<learnColumns>("learnColumns");
  exports.define<takePrinted>("takePrinted");
  exports.define<printerLosses>("printerLosses");
});

}  // namespace
}  // namespace cborseek::binding
