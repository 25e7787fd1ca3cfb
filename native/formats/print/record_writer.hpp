#pragma once

#include "formats/print/grid.hpp"
#include "formats/print/pretty.hpp"

namespace cborseek::print {

enum class Format : uint8_t { Ndjson, Diagnostic, Cbor, Csv, Table, Pretty, Raw };

struct PrintOptions {
  Format format = Format::Ndjson;
  bool replaceInvalidUtf8 = false;
  std::vector<std::string> columns{};
  // Whether the columns are the records' own dotted paths. If not, they are a query's.
  bool flattens = false;
  bool escapeFormulas = true;
  bool colours = false;
  // The source of a `Pattern` whose group is to be marked, or empty.
  std::string highlight{};
  // For a table and for pretty output.
  ValueRules rules{};

  bool isGrid() const { return format == Format::Csv || format == Format::Table; }
};

// What could not be shown as it is stored.
struct Losses {
  void add(const Losses& more);
  // As a `PrintLosses`.
  void append(Buffer& out) const;

  uint64_t replacedStrings = 0;
  // Some of the paths whose values found no cell.
  std::set<std::string> omittedFields;
};

// Prints one record after another into a buffer. What it prints of one does not depend on others.
class RecordWriter {
 public:
  // `out` must outlive the writer.
  RecordWriter(Buffer& out, const PrintOptions& options);
  RecordWriter(const RecordWriter&) = delete;
  RecordWriter& operator=(const RecordWriter&) = delete;
  ~RecordWriter() = default;

  // Returns the offset after the record. If it throws, nothing of the record is in the output.
  uint64_t print(Resolver& resolver, Place record);
  // As `print`, by the stencil of its layout if it has one.
  void print(Batch& batch, Row row);
  // Like `print`, for an item of a sequence in memory. The writer learns the items' layouts itself.
  uint64_t printItem(Resolver& resolver, uint64_t item);
  void printHeader();

  // Returns the losses since the last call.
  Losses takeLosses();

 private:
  uint64_t write(Resolver& resolver, Place record);
  void writeRaw(Resolver& resolver, Place record);
  void learnStencil(Batch& batch, Row row);

  Format format_;
  const ValueRules rules_;
  Buffer& out_;
  InvalidText invalidText_;
  std::unique_ptr<const Pattern> highlight_;
  // Whether a raw record is a row, which stands for its one value.
  bool hasColumn_;
  JsonWriter json_;
  std::optional<PrettyWriter> pretty_;
  std::optional<Grid> grid_;
  Buffer item_;
  // Whether all that a record prints beside its values follows from its layout.
  bool takesStencils_;
  LayoutMemo<Stencil> stencils_;
  Layouts layouts_{0};
  Batch single_{layouts_, {}};
};

}  // namespace cborseek::print
