#include "index/stripe/column.hpp"

#include "cbor/wire/skipper.hpp"
#include "index/stripe/packing.hpp"

namespace cborseek {
namespace {

using Meaning = NumberForm::Meaning;

// Calls `use` with the meaning as a constant.
template <class Use>
CBORSEEK_INLINE auto withMeaning(Meaning meaning, Use use) {
  using enum Meaning;
  if (meaning == Integer) return use(std::integral_constant<Meaning, Integer>());
  if (meaning == Decimal) return use(std::integral_constant<Meaning, Decimal>());
  if (meaning == Float) return use(std::integral_constant<Meaning, Float>());
  return use(std::integral_constant<Meaning, Time>());
}

}  // namespace

Cell NumberForm::cellOf(int64_t number) const {
  return withMeaning(meaning, [&](auto constant) { return cellOf<constant()>(number); });
}

std::unique_ptr<const StoredColumn> StoredColumn::unpack(Buffer packed,
                                                         std::span<const Block> blocks) {
  constexpr size_t kSlack = 2 * Cell::kSlack;
  auto column = std::make_unique<StoredColumn>();
  const size_t size = packed.size();
  std::memset(packed.extend(kSlack), 0, kSlack);
  column->packed_ = std::move(packed);
  try {
    Unpacker in(column->packed_.view().first(size));
    column->form_ = {in.choice(Meaning::SpelledTime),
                     static_cast<unsigned>(in.count(NumberForm::kMostScale)), in.count(1) == 1};
    column->unpackDictionary(in.bytes());
    ByteView bits = in.bytes();
    const size_t entries = column->entries_.size();
    column->blocks_.reserve(blocks.size());
    for (const Block& block : blocks) {
      const uint64_t records = block.items.size();
      PackedBlock next{in.count(records), static_cast<unsigned>(in.count(PackedBlock::kWidest)),
                       static_cast<ValueCode>(in.count(entries))};
      next.codes = static_cast<ValueCode>(in.count(entries - next.firstCode));
      next.base = static_cast<int64_t>(in.count());
      Unpacker::require(next.bytes(records) <= bits.size());
      column->blocks_.push_back({next, bits.data(), records});
      bits = bits.subspan(next.bytes(records));
    }
    Unpacker::require(in.done() && bits.empty());
    return column;
  } catch (const Error&) {
    return nullptr;
  }
}

std::unique_ptr<const StoredColumn> StoredColumn::ofMissing(std::span<const Block> blocks) {
  auto column = std::make_unique<StoredColumn>();
  for (const Block& block : blocks) column->blocks_.push_back({{}, nullptr, block.items.size()});
  return column;
}

void StoredColumn::unpackDictionary(ByteView dictionary) {
  dictionary_ = {dictionary.data(), dictionary.size() + 2 * Cell::kSlack};
  const MemorySource source(dictionary);
  Reader in(source);
  for (uint64_t at = 0; at < dictionary.size();) {
    // A cell reads only what is well-formed.
    const uint64_t entry = at;
    at = isShortText(dictionary[at]) ? at + 1 + (dictionary[at] - kEmptyText) : skip(in, at);
    Unpacker::require(at <= dictionary.size() && entries_.size() < kNoCode);
    entries_.push_back(Cell::of(dictionary_, entry));
  }
}

void StoredColumn::fill(size_t block, size_t first, const Selection& rows, Cell* cells,
                        ValueCode* codes) const {
  withMeaning(form_.meaning,
              [&](auto constant) { fillAs<constant()>(block, first, rows, cells, codes); });
}

template <Meaning kMeaning>
void StoredColumn::fillAs(size_t block, size_t first, const Selection& rows, Cell* cells,
                          ValueCode* codes) const {
  // Copies, since the stores below could change anything that is read through a pointer.
  const NumberForm form = form_;
  const auto [listed, width, firstCode, coded, base] = (*this)[block];
  const Cell* entries = entries_.data() + firstCode;
  const uint64_t origin = static_cast<uint64_t>(base) - coded;
  const auto put = [=, firstCode = firstCode, coded = coded](size_t row, uint64_t packed) {
    const bool isCode = packed < coded;
    cells[row] =
        isCode ? entries[packed] : form.cellOf<kMeaning>(static_cast<int64_t>(origin + packed));
    codes[row] = isCode ? static_cast<ValueCode>(firstCode + packed) : kNoCode;
  };
  // Where codes and numbers alternate, a branch between them would often be mispredicted.
  const auto putEither = [=, firstCode = firstCode, coded = coded](size_t row, uint64_t packed) {
    const bool isCode = packed < coded;
    cells[row] = Cell::pick(isCode, entries[Cell::pick(isCode, packed, 0)],
                            form.cellOf<kMeaning>(static_cast<int64_t>(origin + packed)));
    codes[row] = static_cast<ValueCode>(Cell::pick(isCode, firstCode + packed, kNoCode));
  };
  if (blocks_[block].isSparse(blocks_[block].records)) {
    for (const Row row : rows) {
      cells[row] = Cell();
      codes[row] = kMissing;
    }
  }
  const bool isMixed = coded != 0 && uint64_t{1} << width > 2 * uint64_t{coded};
  if (isMixed) forEachListed(block, first, rows, putEither);
  else forEachListed(block, first, rows, put);
}

}  // namespace cborseek
