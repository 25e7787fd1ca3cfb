// Printing. Each call adds to a printer's output, which the facade then takes.
#include <system_error>

#include "binding/codec.hpp"
#include "binding/handle.hpp"
#include "formats/print/printer.hpp"
#include "outputs/outputs.hpp"
#include "storage/os/pipe.hpp"

namespace cborseek::binding {
namespace {

using print::Printer;

// A call returns after about this much input, so that the output stays in the processor's cache.
constexpr uint64_t kBatchBytes = uint64_t{128} << 10;

Napi::Value createPrinter(Call& call) {
  BytesResolver options(call.bytes(0));
  return wrap(call.env(), std::make_unique<Printer>(printOptionsOf(Spec(*options))));
}

// What was printed from a file that has changed must not pass for a record.
Napi::Value printPlace(const Reading& reading) {
  auto& printer = reading.call.object<Printer>(1);
  try {
    whileWhole(reading.source(),
               [&] { printer.print(reading.navigator.resolver(), reading.place()); });
  } catch (const Error& error) {
    if (error.code == code::kFileChanged) printer.discard();
    throw;
  } catch (const std::system_error&) {
    printer.discard();
    throw;
  }
  return {};
}

Napi::Value printRows(Call& call) {
  auto& printer = call.object<Printer>(1);
  BytesResolver resolver(call.bytes(0), call.limits());
  uint64_t done = 0;
  for (uint64_t offset = 0;
       offset < resolver->reader().end() && printer.output().size() < kBatchBytes;) {
    resolver->enter(offset);
    offset = printer.printItem(*resolver, offset);
    call.set(Register::B, ++done);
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
      printer.printItem(splitter.resolver(), *item);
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
  auto& printer = call.object<Printer>(0);
  printer.isLearning = call[1].ToBoolean() && printer.canLearn();
  return Napi::Boolean::New(call.env(), printer.isLearning);
}

Napi::Value addColumns(Call& call) {
  BytesResolver names(call.bytes(1));
  call.object<Printer>(0).addColumns(Spec(*names).texts());
  return {};
}

Napi::Value wouldHold(Call& call) {
  return Napi::Boolean::New(call.env(), call.object<Printer>(0).wouldHold(call.integer(1)));
}

Napi::Value takePrinted(Call& call) {
  Buffer& output = call.object<Printer>(0).output();
  const Napi::ArrayBuffer bytes = toArrayBuffer(call.env(), output.view());
  output.clear();
  return bytes;
}

Napi::Value reportOfPrinter(Call& call) {
  auto& printer = call.object<Printer>(0);
  Buffer out;
  Report report(out);
  report.addTexts("columns", printer.columns());
  printer.losses().append(report.add("losses"));
  return toArrayBuffer(call.env(), out.view());
}

Napi::Value readerIsLost(Call& call) {
  return Napi::Boolean::New(call.env(), hasLostReader(*call.file(0)));
}

const Feature kFeature([](Exports& exports) {
  exports.define<readerIsLost>("hasLostReader");
  exports.define<createPrinter>("createPrinter");
  exports.define<onHandle<printPlace>>("printPlace");
  exports.define<printRows>("printRows");
  exports.define<printStream>("printStream");
  exports.define<flushPrinter>("flushPrinter");
  exports.define<learnColumns>("learnColumns");
  exports.define<takePrinted>("takePrinted");
  exports.define<addColumns>("addColumns");
  exports.define<wouldHold>("wouldHold");
  exports.define<reportOfPrinter>("reportOfPrinter");
});

}  // namespace
}  // namespace cborseek::binding
