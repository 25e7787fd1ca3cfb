#include "cbor/batch/vectors.hpp"

namespace cborseek {

void Vectors::fill() {
  using Kind = FieldReader::Answer::Kind;
  const size_t count = fields_.size();
  if (count == 0 || rows().empty()) return;
  cells_.resize(count * kBatchRows);
  if (StoredRecords* stored = batch_.stored()) {
    codes_.resize(cells_.size());
    codings_.resize(count);
    meanings_.resize(count);
    return stored->fill(*this);
  }
  const ByteView window = batch_.window().bytes;

  std::array<Located, kBatchRows> located;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  size_t known = 0;
  // These come last, since a search may replace a study that `located` points into.
  std::array<Row, kBatchRows> sought;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  size_t unknown = 0;
  for (const Row row : rows()) {
    const Batch::Record record = batch_[row];
    const FieldReader::Study* study =
        record.fit != nullptr ? reader_.studyOf(record.offset, batch_.layouts(), *record.fit)
                              : nullptr;
    if (study == nullptr || !study->isSettled) sought[unknown++] = row;
    else
      located[known++] = {study->answers.data(), record.fit->starts,
                          record.offset - batch_.window().begin, row};
  }

  // A field at a time, since its values are mostly of one type.
  for (size_t field = 0; field < count; ++field) {
    if (fields_.roleOf(field)) {
      fillRole(field, std::span(located).first(known));
      continue;
    }
    Cell* cells = &cells_[field * kBatchRows];
    for (const auto& [answers, starts, offset, row] : std::span(located).first(known)) {
      const auto [kind, spot, hint] = answers[field];
      cells[row] = kind == Kind::Found
                       ? Cell::of(window, offset + starts[spot.step] + spot.distance)
                       : Cell();
    }
  }
  for (const Row row : std::span(sought).first(unknown)) fillBySearch(row, {0, count});
}

// Calls `use(meaningOf)` with the function that turns a stored cell and a hint into the role's.
template <class Use>
CBORSEEK_INLINE void Vectors::withMeaning(size_t field, Use use) {
  if (!roles_) roles_ = std::make_unique<RoleCells>(fields_.rules().times);
  const std::optional<Role> role = fields_.roleOf(field);
  if (role == Role::Time) use([&](Cell cell, RoleHint hint) { return roles_->timeOf(cell, hint); });
  else if (role == Role::Level)
    use([&](Cell cell, RoleHint hint) { return roles_->levelOf(cell, hint); });
  else use([](Cell cell, RoleHint /*hint*/) { return RoleCells::messageOf(cell); });
}

void Vectors::fillRole(size_t field, std::span<const Located> located) {
  const ByteView window = batch_.window().bytes;
  Cell* cells = &cells_[field * kBatchRows];
  withMeaning(field, [&](auto meaningOf) {
    for (const auto& [answers, starts, offset, row] : located) {
      const auto [kind, spot, hint] = answers[field];
      cells[row] =
          kind == FieldReader::Answer::Kind::Missing
              ? Cell()
              : meaningOf(Cell::of(window, offset + starts[spot.step] + spot.distance), hint);
      if (cells[row].type == Cell::Type::Other) [[unlikely]]
        fillBySearch(row, {field, field + 1});
    }
  });
}

void Vectors::deriveRole(size_t field, RoleHint hint, bool isSole) {
  Cell* cells = &cells_[field * kBatchRows];
  ValueCode* codes = &codes_[field * kBatchRows];
  Cell* known = meanings_[field].of(codings_[field]);
  withMeaning(field, [&](auto meaningOf) {
    for (const Row row : rows()) {
      Cell& cell = cells[row];
      Cell& meaning = known[CodeMemo<Cell>::slotOf(codes[row])];
      if (cell.type == Cell::Type::Missing) {
        if (isSole) continue;
        cell = {Cell::Type::Other};
      } else if (codes[row] == kNoCode) {
        cell = meaningOf(cell, hint);
      } else {
        if (meaning.type == Cell::Type::Missing) meaning = meaningOf(cell, hint);
        cell = meaning;
      }
      if (cell.type != Cell::Type::Other) [[likely]]
        continue;
      codes[row] = kNoCode;
      fillBySearch(row, {field, field + 1});
    }
  });
}

void Vectors::fillBySearch(Row row, Span fields) {
  const Window& window = batch_.window();
  const auto cellOf = [&](Found found) {
    if (found.isAbsent()) return Cell();
    if (found.meaning != nullptr) return Cell::ofMeaning(*found.meaning);
    if (found.spread || !found.places[0].isPlain()) return Cell{Cell::Type::Other};
    return Cell::of(window.bytes, found.places[0].offset - window.begin);
  };
  size_t field = fields.begin;
  try {
    for (FieldReader& reader = open(row); field < fields.end; ++field)
      cells_[field * kBatchRows + row] = cellOf(reader.find(field));
  } catch (const Error&) {
    for (; field < fields.end; ++field) cells_[field * kBatchRows + row] = {Cell::Type::Other};
  }
}

}  // namespace cborseek
