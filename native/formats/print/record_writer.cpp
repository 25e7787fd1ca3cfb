#include "formats/print/record_writer.hpp"

#include "cbor/resolve/children.hpp"
#include "cbor/resolve/transcoder.hpp"
#include "formats/print/diagnostic.hpp"
#include "query/report.hpp"

namespace cborseek::print {
namespace {

// Only a source that is larger than the limit can hold a record that is.
void checkSize(Resolver& resolver, Place record) {
  const uint64_t most = resolver.limits().maxItemBytes;
  Reader& in = resolver.reader();
  if (in.contains(record.offset, most) && skip(in, record) - record.offset > most)
    failLimit("the size of a value", "maxItemBytes", most, record.offset);
}

template <class Write>
CBORSEEK_INLINE auto wholeOrNothing(Buffer& out, Write write) {
  const size_t before = out.size();
  try {
    return write();
  } catch (...) {
    out.truncate(before);
    throw;
  }
}

}  // namespace

void Losses::add(const Losses& more) {
  replacedStrings += more.replacedStrings;
  for (const std::string& path : more.omittedFields) {
    if (omittedFields.size() < Grid::kMostOmitted) omittedFields.insert(path);
  }
}

void Losses::append(Buffer& out) const {
  Report report(out);
  report.add("replacedStrings", replacedStrings);
  report.addTexts("omittedFields", omittedFields);
}

RecordWriter::RecordWriter(Buffer& out, const PrintOptions& options)
    : format_(options.format),
      rules_(options.rules),
      out_(out),
      invalidText_{options.replaceInvalidUtf8},
      highlight_(options.highlight.empty() ? nullptr
                                           : std::make_unique<Pattern>(options.highlight)),
      hasColumn_(!options.columns.empty()),
      json_(out_, invalidText_),
      // CSV writes an empty line differently.
      takesStencils_(format_ == Format::Ndjson ||
                     (options.isGrid() && options.columns.size() > 1)) {
  json_.highlight = highlight_.get();
  if (options.isGrid()) {
    grid_.emplace(out_, invalidText_, format_ == Format::Csv ? Grid::Style::Csv : Grid::Style::Tabs,
                  options.columns, options.flattens, rules_);
    grid_->escapesFormulas = options.escapeFormulas;
  }
  if (format_ == Format::Pretty)
    pretty_.emplace(out_, invalidText_, options.colours, highlight_.get(), rules_);
}

uint64_t RecordWriter::print(Resolver& resolver, Place record) {
  return wholeOrNothing(out_, [&] { return write(resolver, record); });
}

void RecordWriter::print(Batch& batch, Row row) {
  Resolver& resolver = batch.resolver();
  const Place record = batch.enter(row);
  const Layouts::Fit* fit = batch[row].fit;
  if (pretty_ && fit != nullptr && fit->size <= resolver.limits().maxItemBytes) {
    wholeOrNothing(out_, [&] { pretty_->write(batch, row); });
    return out_.push('\n');
  }
  if (!takesStencils_ || fit == nullptr || fit->mayHideMaps ||
      fit->size > resolver.limits().maxItemBytes) {
    print(resolver, record);
    return;
  }
  const Stencil* stencil = stencils_.find(batch.layouts(), *fit, record.offset);
  if (stencil == nullptr) return learnStencil(batch, row);
  wholeOrNothing(out_, [&] {
    if (grid_) grid_->fill(*stencil, batch, row);
    else json_.fill(*stencil, batch, row);
  });
}

uint64_t RecordWriter::printItem(Resolver& resolver, uint64_t item) {
  if (!takesStencils_ && !pretty_) return print(resolver, {item});
  single_.start(resolver, item);
  const std::span<const Layouts::Fit> run = single_.fit(item, 1);
  // What a tag means may differ from one sequence to the next.
  if (run.empty() || run[0].mayHaveTags) return print(resolver, {item});
  print(single_, single_.add({0, item, run[0].size, run.data()}));
  return item + run[0].size;
}

void RecordWriter::learnStencil(Batch& batch, Row row) {
  Resolver& resolver = batch.resolver();
  const uint64_t replaced = invalidText_.replaced;
  const size_t start = out_.size();
  const Place record = batch.enter(row);
  std::vector<Stencil::Mark> marks;
  resolver.takeReliance();
  wholeOrNothing(out_, [&] {
    if (grid_) return grid_->write(resolver, record, &marks);
    const uint64_t end = json_.writeMarking(resolver, resolver.resolve(record), marks);
    out_.push('\n');
    return end;
  });
  // A key that is not UTF-8 must be counted each time.
  if (invalidText_.replaced != replaced) return;
  const Span valid = resolver.takeReliance();
  if (grid_ && !grid_->isSettledFor(batch, row)) return;
  stencils_.note(batch.layouts(), *batch[row].fit, valid,
                 Stencil(out_.view(), start, marks, batch[row]));
}

uint64_t RecordWriter::write(Resolver& resolver, Place record) {
  if (format_ == Format::Cbor) return transcode(resolver, record, out_);
  uint64_t end = 0;
  if (format_ == Format::Diagnostic) {
    item_.clear();
    end = transcode(resolver, record, item_);
    appendDiagnostic(out_, item_.view(), resolver, record.offset);
  } else {
    checkSize(resolver, record);
    if (grid_) return grid_->write(resolver, record);
    if (format_ == Format::Raw) writeRaw(resolver, record);
    end = format_ == Format::Raw ? skip(resolver.reader(), record)
          : pretty_              ? pretty_->write(resolver, record)
                                 : json_.write(resolver, resolver.resolve(record));
  }
  out_.push('\n');
  return end;
}

void RecordWriter::writeRaw(Resolver& resolver, Place record) {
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

void RecordWriter::printHeader() {
  if (grid_) grid_->writeHeader();
}

Losses RecordWriter::takeLosses() {
  return {std::exchange(invalidText_.replaced, 0),
          grid_ ? grid_->takeOmitted() : std::set<std::string>()};
}

}  // namespace cborseek::print
