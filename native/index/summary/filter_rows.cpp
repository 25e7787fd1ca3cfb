#include "index/summary/filter_rows.hpp"

#include "index/summary/packing.hpp"

namespace cborseek {
namespace {

constexpr uint64_t kFewLines = (uint64_t{256} << 10) / sizeof(BloomLine);

// For each length, where the lines of each such filter start.
using Starts = std::map<size_t, std::vector<size_t>>;

// Calls `take(line, starts)` for each row, in the order in which they are stored.
template <class Take>
void forEachRow(const Starts& shelves, Take take) {
  for (const auto& [lines, starts] : shelves) {
    for (size_t line = 0; line < lines; ++line) {
      for (size_t first = 0; first < starts.size(); first += kMostRowFilters)
        take(line, std::span(starts).subspan(
                       first, std::min<size_t>(kMostRowFilters, starts.size() - first)));
    }
  }
}

size_t headBytes(uint64_t argument) { return 1 + argumentWidth(argument); }

// Copies a summary, with `replace(out, filter)` in place of the `sizeOf(filter)` bytes of each.
template <class SizeOf, class Replace>
Buffer replaceFilters(ByteView summary, std::span<const FilterPlace> filters, SizeOf sizeOf,
                      Replace replace) {
  Buffer out;
  size_t from = 0;
  for (const FilterPlace& filter : filters) {
    out.append(summary.subspan(from, filter.end - sizeOf(filter) - from));
    replace(out, filter);
    from = filter.end;
  }
  out.append(summary.subspan(from, summary.size() - sizeof(uint64_t) - from));
  return out;
}

}  // namespace

void FilterShelves::arrange() {
  uint64_t offset = 0;
  for (auto& [lines, shelf] : shelves_) {
    shelf.offset = offset;
    offset += lines * shelf.lineBytes();
  }
}

uint64_t FilterShelves::Shelf::lineBytes() const {
  return filters * sizeof(BloomLine) + divideUp(filters, kMostRowFilters) * sizeof(uint64_t);
}

FilterShelves::Row FilterShelves::rowOf(size_t lines, uint64_t number, size_t line) const {
  const Shelf& shelf = shelves_.at(lines);
  const uint64_t before = number / kMostRowFilters;
  return {shelf.offset + line * shelf.lineBytes() + before * rowBytes(kMostRowFilters),
          std::min(kMostRowFilters, shelf.filters - before * kMostRowFilters)};
}

std::optional<SplitSummary> splitFilters(ByteView summary, std::span<const FilterPlace> filters) {
  const auto contentOf = [](const FilterPlace& filter) { return filter.lines * sizeof(BloomLine); };
  Starts shelves;
  uint64_t lines = 0;
  for (const FilterPlace& filter : filters) {
    shelves[filter.lines].push_back(filter.end - contentOf(filter));
    lines += filter.lines;
  }
  if (lines <= kFewLines) return {};

  SplitSummary split;
  split.summary = replaceFilters(
      summary, filters,
      [&](const FilterPlace& filter) { return headBytes(contentOf(filter)) + contentOf(filter); },
      [](Buffer& out, const FilterPlace& filter) { appendCount(out, filter.lines); });
  appendOwnHash(split.summary);
  split.rows.room(lines * (sizeof(BloomLine) + 1));
  forEachRow(shelves, [&](size_t line, std::span<const size_t> starts) {
    const uint64_t offset = split.rows.size();
    for (const size_t start : starts)
      split.rows.append(summary.subspan(start + line * sizeof(BloomLine), sizeof(BloomLine)));
    endRow(split.rows, offset, ownHashOf(split.summary.view()));
  });
  return split;
}

std::optional<Buffer> joinFilters(ByteView summary, std::span<const FilterPlace> filters,
                                  const StoredRows& rows) {
  uint64_t lines = 0;
  for (const FilterPlace& filter : filters) lines += filter.lines;
  if (lines > rows.bytes.size() / sizeof(BloomLine)) return {};

  Starts shelves;
  Buffer joined = replaceFilters(
      summary, filters, [](const FilterPlace& filter) { return headBytes(filter.lines); },
      [&](Buffer& out, const FilterPlace& filter) {
        appendHead(out, Kind::Bytes, filter.lines * sizeof(BloomLine));
        shelves[filter.lines].push_back(out.size());
        out.extend(filter.lines * sizeof(BloomLine));
      });
  uint64_t offset = 0;
  bool sound = true;
  forEachRow(shelves, [&](size_t line, std::span<const size_t> starts) {
    const std::optional<Window> row = sound ? rows.row(offset, starts.size()) : std::nullopt;
    sound = row.has_value();
    for (size_t k = 0; row && k < starts.size(); ++k) {
      std::memcpy(joined.data() + starts[k] + line * sizeof(BloomLine),
                  &row->bytes[k * sizeof(BloomLine)], sizeof(BloomLine));
    }
    offset += rowBytes(starts.size());
  });
  if (!sound || offset != rows.bytes.size()) return {};
  appendOwnHash(joined);
  return joined;
}

}  // namespace cborseek
