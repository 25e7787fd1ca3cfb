#include "formats/print/printer.hpp"

#include "cbor/resolve/children.hpp"
#include "cbor/resolve/transcoder.hpp"
#include "formats/print/diagnostic.hpp"

namespace cborseek::print {
namespace {

// Only a source that is larger than the limit can hold a record that is.
void checkSize(Resolver& resolver, Place record) {
  const uint64_t most = resolver.limits().maxItemBytes;
  Reader& in = resolver.reader();
  if (in.contains(record.offset, most) && skip(in, record) - record.offset > most)
    failLimit("the size of a value", "maxItemBytes", most, record.offset);
}

}  // namespace

Printer::Printer(Format format, const PrintOptions& options)
    : format_(format),
      invalidText_{options.replaceInvalidUtf8},
      highlight_(options.highlight.empty() ? nullptr
                                           : std::make_unique<Pattern>(options.highlight)),
      hasColumn_(!options.columns.empty()),
      json_(out_, invalidText_) {
  json_.highlight = highlight_.get();
  if (format == Format::Csv || format == Format::Table) {
    grid_.emplace(out_, invalidText_, format == Format::Csv ? Grid::Style::Csv : Grid::Style::Tabs,
                  options.columns);
    grid_->escapesFormulas = options.escapeFormulas;
  }
  if (format == Format::Pretty)
    pretty_.emplace(out_, invalidText_, options.colours, highlight_.get());
}

uint64_t Printer::print(Resolver& resolver, Place record) {
  const size_t before = out_.size();
  try {
    return write(resolver, record);
  } catch (...) {
    out_.truncate(before);
    throw;
  }
}

uint64_t Printer::write(Resolver& resolver, Place record) {
  if (format_ == Format::Cbor) return transcode(resolver, record, out_);
  uint64_t end = 0;
  if (format_ == Format::Diagnostic) {
    item_.clear();
    end = transcode(resolver, record, item_);
    appendDiagnostic(out_, item_.view(), resolver, record.offset);
  } else {
    checkSize(resolver, record);
    if (grid_) return grid_->add(resolver, record);
    if (format_ == Format::Raw) writeRaw(resolver, record);
    end = format_ == Format::Raw ? skip(resolver.reader(), record)
          : pretty_              ? pretty_->write(resolver, record)
                                 : json_.write(resolver, resolver.resolve(record));
  }
  out_.push('\n');
  return end;
}

void Printer::writeRaw(Resolver& resolver, Place record) {
  Value value = resolver.resolve(record);
  if (hasColumn_ && value.kind == Kind::Map) {
    Children entries(resolver, value);
    if (!entries.next()) return out_.append("null");
    entries.key();
    value = resolver.resolve(entries.value());
  }
  if (value.kind == Kind::Text) out_.append(resolver.content(value).bytes);
  else json_.write(resolver, value);
}

void Printer::flush() {
  if (grid_) grid_->flush();
}

bool Printer::learn(bool starts) {
  return grid_ && (grid_->learning = starts && grid_->canLearn());
}

void Printer::discard() {
  out_.clear();
  if (grid_) grid_->discardHeld();
}

std::set<std::string> Printer::omittedFields() const {
  return grid_ ? grid_->omitted() : std::set<std::string>();
}

}  // namespace cborseek::print
