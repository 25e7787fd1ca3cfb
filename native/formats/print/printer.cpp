#include "formats/print/printer.hpp"

#include "cbor/resolve/transcoder.hpp"

namespace cborseek::print {
namespace {

constexpr size_t kMostHeldRows = 10'000;
constexpr size_t kMostHeldBytes = size_t{16} << 20;

}  // namespace

Printer::Printer(PrintOptions options)
    : options_(std::move(options)), isSettled_(!options_.isGrid()) {
  writer_.emplace(isSettled_ ? out_ : discarded_, options_);
}

uint64_t Printer::print(Resolver& resolver, Place record) {
  if (isSettled_) return writer_->print(resolver, record);
  if (!isLearning) return hold(resolver, record);
  learn(resolver, record);
  return skip(resolver.reader(), record);
}

uint64_t Printer::hold(Resolver& resolver, Place record) {
  discarded_.clear();
  const uint64_t end = writer_->print(resolver, record);
  resolver.enter(resolver.item());
  Buffer standalone;
  transcode(resolver, record, standalone);
  resolver.enter(resolver.item());
  if (options_.flattens) learn(resolver, record);
  held_.append(standalone.view());
  if (++heldRows_ == kMostHeldRows || held_.size() >= kMostHeldBytes) flush();
  return end;
}

void Printer::learn(Resolver& resolver, Place record) {
  const FieldSet none;
  FieldReader reader(none);
  reader.look(resolver, record);
  profile_.startChunk(learnt_++);
  profile_.add(profile_.root(), reader, record);
}

bool Printer::wouldHold(uint64_t records) const {
  return !isSettled_ && heldRows_ + records < kMostHeldRows;
}

void Printer::addColumns(const std::vector<std::string>& names) {
  addLearntColumns();
  Grid::addColumns(options_.columns, names);
}

void Printer::addLearntColumns() {
  const auto style = options_.format == Format::Csv ? Grid::Style::Csv : Grid::Style::Tabs;
  Grid::addColumns(options_.columns,
                   Grid::columnsOf(std::exchange(profile_, Profile(Grid::kScope)), style));
}

void Printer::flush() {
  if (isSettled_ || isLearning) return;
  addLearntColumns();
  if (options_.columns.empty() && heldRows_ == 0) return;
  if (options_.columns.empty()) options_.columns.emplace_back("value");
  isSettled_ = true;
  writer_.emplace(out_, options_).printHeader();

  const Buffer held = std::move(held_);
  BytesResolver resolver(held.view(), {.maxDepth = kDepthCeiling});
  for (uint64_t offset = 0; offset < held.size();) offset = writer_->printItem(*resolver, offset);
}

void Printer::discard() {
  out_.clear();
  held_.clear();
  heldRows_ = 0;
}

const Losses& Printer::losses() {
  if (isSettled_) losses_.add(writer_->takeLosses());
  return losses_;
}

}  // namespace cborseek::print
