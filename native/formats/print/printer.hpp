#pragma once

#include "formats/print/grid.hpp"
#include "formats/print/pretty.hpp"

namespace cborseek::print {

// Mirrors `FORMATS` in lib/formats/print/printer.ts.
enum class Format : uint8_t { Ndjson, Diagnostic, Cbor, Csv, Table, Pretty, Raw };

struct PrintOptions {
  bool replaceInvalidUtf8 = false;
  std::vector<std::string> columns{};
  bool escapeFormulas = true;
  bool colours = false;
  // The source of a `Pattern` whose group is to be marked, or empty.
  std::string highlight{};
};

// Prints records from any source, one after another, into one buffer.
class Printer {
 public:
  Printer(Format format, const PrintOptions& options);
  Printer(const Printer&) = delete;
  Printer& operator=(const Printer&) = delete;
  ~Printer() = default;

  // Returns the offset after the record. If it throws, nothing of the record is in the output.
  uint64_t print(Resolver& resolver, Place record);
  // Prints the rows that a grid has held back.
  void flush();
  // Starts or ends a pass that only finds the columns of CSV. Returns whether one is under way.
  bool learn(bool starts);
  // Forgets all that has not been taken, when its source proves to have changed.
  void discard();

  // The caller takes what is here, and clears it.
  Buffer& output() { return out_; }
  uint64_t replacedStrings() const { return invalidText_.replaced; }
  std::set<std::string> omittedFields() const;

 private:
  uint64_t write(Resolver& resolver, Place record);
  void writeRaw(Resolver& resolver, Place record);

  Format format_;
  Buffer out_;
  InvalidText invalidText_;
  std::unique_ptr<const Pattern> highlight_;
  // Whether a raw record is a row, which stands for its one value.
  bool hasColumn_;
  JsonWriter json_;
  std::optional<PrettyWriter> pretty_;
  std::optional<Grid> grid_;
  Buffer item_;
};

}  // namespace cborseek::print
