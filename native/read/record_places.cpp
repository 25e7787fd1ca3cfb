#include "read/record_places.hpp"

#include "read/summaries.hpp"

namespace cborseek {
namespace {

// Skipping from an anchor so many times takes about as long as loading one stripe's sizes.
constexpr uint64_t kEnoughSeeks = 128;

// Empty unless the sizes add up to those of the blocks.
std::vector<uint32_t> startsOf(const StoredColumn& sizes, const StripeHead& head) {
  std::vector<uint32_t> starts(head.items().size() + 1);
  std::array<Cell, kBatchRows> cells;
  std::array<ValueCode, kBatchRows> codes{};
  Selection rows;
  uint32_t* next = &starts[1];
  uint64_t end = 0;
  for (size_t block = 0; block < head.blocks.size(); ++block) {
    const uint64_t records = head.blocks[block].items.size();
    for (size_t first = 0; first < records; first += kBatchRows) {
      rows.selectFirst(std::min<size_t>(kBatchRows, records - first));
      sizes.fill(block, first, rows, cells.data(), codes.data());
      for (const Cell cell : std::span(cells).first(rows.size())) {
        if (cell.type != Cell::Type::Integer || cell.bits - 1 >= UINT32_MAX - end) return {};
        *next++ = static_cast<uint32_t>(end += cell.bits);
      }
    }
    if (head.bytes().begin + end != head.blocks[block].bytes.end) return {};
  }
  return starts;
}

}  // namespace

bool RecordPlaces::list(uint64_t position) {
  if (++seeks_ != kEnoughSeeks || log_.options().remote) return false;
  const std::shared_ptr<Summaries> summaries = Summaries::of(log_);
  if (!summaries || summaries->stripes().empty()) return false;
  for (const StripeHead& head : summaries->stripes())
    stripes_.push_back({head.items(), head.bytes().begin});
  end_ = summaries->blocks().back().items.end;
  perStripe_ = stripes_[0].items.size();
  return position < end_;
}

size_t RecordPlaces::search(uint64_t position) const {
  const auto isBefore = [&](const Stripe& stripe) { return stripe.items.end <= position; };
  return static_cast<size_t>(std::ranges::partition_point(stripes_, isBefore) - stripes_.begin());
}

bool RecordPlaces::load(size_t number) {
  Stripe& stripe = stripes_[number];
  if (++stripe.seeks != kEnoughSeeks) return false;
  const std::shared_ptr<Summaries> summaries = Summaries::of(log_);
  if (!summaries || number >= summaries->stripes().size()) return false;
  const StripeHead& head = summaries->stripes()[number];
  const StripePiece* piece = head.find(PieceKind::Sizes, "");
  if (piece == nullptr || head.items().begin != stripe.items.begin ||
      head.items().end < stripe.items.end)
    return false;
  if (const std::unique_ptr<const StoredColumn> sizes = summaries->column(number, *piece))
    stripe.starts = startsOf(*sizes, head);
  return !stripe.starts.empty();
}

}  // namespace cborseek
