// Prints a CBOR sequence in every format. What is meant for a terminal must be safe to send to one.
#include <cstdlib>

#include "formats/print/printer.hpp"
#include "read/splitter.hpp"

namespace {

using cborseek::print::Format;

void print(cborseek::ByteView bytes, Format format) {
  cborseek::print::Printer printer(
      {.format = format, .replaceInvalidUtf8 = true, .flattens = true});
  try {
    cborseek::Splitter splitter({.maxDepth = 128, .maxExpansion = 1 << 20});
    splitter.push(bytes);
    splitter.close();
    while (const std::optional<uint64_t> item = splitter.next())
      printer.print(splitter.resolver(), {*item});
  } catch (const cborseek::Error&) {
    printer.flush();
  }
  printer.flush();

  const cborseek::ByteView output = printer.output().view();
  if (format == Format::Cbor) return;
  if (!cborseek::utf8::isValid(output)) std::abort();
  const auto isControl = [](uint8_t c) { return (c < ' ' && c != '\n' && c != '\t') || c == 0x7f; };
  if (format != Format::Csv && std::ranges::any_of(output, isControl)) std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  for (const Format format : {Format::Ndjson, Format::Diagnostic, Format::Cbor, Format::Csv,
                              Format::Table, Format::Pretty})
    print({data, size}, format);
  return 0;
}
