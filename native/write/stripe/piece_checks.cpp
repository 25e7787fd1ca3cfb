#include "write/stripe/piece_checks.hpp"

#include "index/stripe/column.hpp"
#include "index/stripe/field_summary.hpp"
#include "query/profile/stored.hpp"
#include "write/stripe/word_collector.hpp"

namespace cborseek {
namespace {

// Calls `visit(Scalar)` for each value of a row that a summary must know. Returns how many it has
// that way: 0 if it lacks the field, 1 for one scalar, and 2 for anything else.
template <class Visit>
unsigned forEachSummarized(Vectors& records, size_t field, Row row, Visit visit) {
  const Cell cell = records[field][row];
  if (cell.type == Cell::Type::Missing) return 0;
  if (cell.type != Cell::Type::Other) {
    cell.withScalar(visit);
    return 1;
  }
  FieldReader& reader = records.open(row);
  const Found found = reader.find(field);
  if (found.places.empty()) return 0;
  const Value value = reader.open(found.places[0]);
  bool isSingle = !found.spread && !value.isContainer() && !value.isTag(tag::kUuid);
  reader.forEach(found, [&](const Scalar& one) {
    if (one.type == Scalar::Type::Other) isSingle = false;
    else visit(one.derived ? one.preferringFloat() : one);
  });
  return isSingle ? 1 : 2;
}

bool isSameScalar(Cell left, Cell right) {
  if (left.type != right.type || left.type == Cell::Type::Other) return false;
  if (left.type == Cell::Type::Text) return asText(left.text()) == asText(right.text());
  return left.bits == right.bits && (left.type != Cell::Type::Time || left.size == right.size);
}

class ColumnCheck final : public PieceCheck {
 public:
  // With no field, it has the sizes of the records.
  ColumnCheck(std::unique_ptr<const StoredColumn> column, std::optional<size_t> field,
              bool isSpelled)
      : column_(std::move(column)), field_(field), isSpelled_(isSpelled) {
    require((column_->form().meaning == NumberForm::Meaning::SpelledTime) == isSpelled);
  }

  void add(Vectors& records, size_t block, size_t first) override {
    column_->fill(block, first, records.rows(), cells_.data(), codes_.data());
    for (const Row row : records.rows()) {
      const Cell stored = cells_[row];
      if (!field_)
        require(stored.type == Cell::Type::Other ||
                isSameScalar(stored, {Cell::Type::Integer, 0, records.batch()[row].size}));
      else if (!isSameScalar(stored, records[*field_][row]))
        require(fits(stored, records, *field_, row));
    }
  }

 private:
  bool fits(Cell stored, Vectors& records, size_t field, Row row) const {
    if (stored.type == Cell::Type::Other && stored.size == 0) return true;
    Buffer expected;
    const auto note = [&](Cell cell) {
      cell.withScalar([&](const Scalar& value) { appendScalar(expected, value); });
      return false;
    };
    const bool isList = stored.type == Cell::Type::Other;
    if (isList && !stored.someElement(column_->coding().window, note).has_value()) return true;
    if (!isList && stored.type != Cell::Type::Missing) note(stored);

    Buffer found;
    const unsigned shape = forEachSummarized(records, field, row, [&](const Scalar& value) {
      const bool isTime = isSpelled_ && stored.type == Cell::Type::Time;
      const std::optional<Instant> time =
          isTime ? TimeRules().spelledInstantOf(value) : std::nullopt;
      appendScalar(found, time ? Scalar::time(*time) : value);
    });
    return shape == (isList                               ? 2
                     : stored.type != Cell::Type::Missing ? 1U
                                                          : 0) &&
           asText(found.view()) == asText(expected.view());
  }

  const std::unique_ptr<const StoredColumn> column_;
  const std::optional<size_t> field_;
  const bool isSpelled_;
  std::array<Cell, kBatchRows> cells_;
  std::array<ValueCode, kBatchRows> codes_{};
};

class SummaryCheck final : public PieceCheck {
 public:
  SummaryCheck(Buffer bytes, std::span<const Block> blocks, size_t field) : field_(field) {
    require(summary_.add(std::move(bytes), blocks, {}));
  }

  void add(Vectors& records, size_t block, size_t /*first*/) override {
    const FieldSummary::Entry& entry = summary_[block];
    if (entry.form == SummaryForm::Unknown) return;
    seen_.resize(entry.count);
    for (const Row row : records.rows()) {
      ++record_;
      const unsigned shape = forEachSummarized(records, field_, row, [&](const Scalar& value) {
        if (entry.form == SummaryForm::Tallies) return addTallied(summary_.tallies(entry), value);
        addRanged(summary_.ranges(entry), value);
        const auto time =
            value.type == Scalar::Type::Text ? TimeRules().spelledInstantOf(value) : std::nullopt;
        if (time) addRanged(summary_.ranges(entry), Scalar::time(*time));
      });
      missing_ += shape == 0 ? 1 : 0;
      require(shape != 2 || !entry.singles);
    }
  }

  void endBlock(size_t block) override {
    const FieldSummary::Entry& entry = summary_[block];
    require(std::exchange(missing_, 0) == entry.missing);
    for (size_t number = 0; number < seen_.size(); ++number) {
      const Seen& seen = seen_[number];
      if (entry.form == SummaryForm::Tallies) {
        require(seen.records == summary_.tallies(entry)[number].records);
        continue;
      }
      // An order with a limit takes the bounds of all but strings for values.
      const FieldSummary::Range& range = summary_.ranges(entry)[number];
      const bool isString = range.family == Family::Text || range.family == Family::Bytes;
      require(seen.records == range.records && (isString || (seen.hasLeast && seen.hasMost)));
    }
    seen_.clear();
  }

 private:
  // Of one tally or range.
  struct Seen {
    uint64_t records = 0;
    uint64_t lastRecord = 0;
    bool hasLeast = false;
    bool hasMost = false;
  };

  Seen& count(size_t number) {
    Seen& seen = seen_[number];
    if (std::exchange(seen.lastRecord, record_) != record_) ++seen.records;
    return seen;
  }

  void addTallied(std::span<const FieldSummary::Tally> tallies, const Scalar& value) {
    const auto tally = std::ranges::find_if(tallies, [&](FieldSummary::Tally one) {
      const Scalar& listed = summary_.values()[one.value];
      return listed.type == value.type &&
             (value.type == Scalar::Type::Text ? sameText(asText(listed.bytes), asText(value.bytes))
                                               : std::is_eq(order(listed, value)));
    });
    require(tally != tallies.end());
    if (tally != tallies.end()) count(static_cast<size_t>(tally - tallies.begin()));
  }

  void addRanged(std::span<const FieldSummary::Range> ranges, const Scalar& value) {
    const auto range = std::ranges::find(ranges, familyOf(value), &FieldSummary::Range::family);
    if (range == ranges.end()) return require(false);
    const std::weak_ordering below = order(range->least, value);
    const std::weak_ordering above = order(range->most, value);
    require(std::is_lteq(below) && std::is_gteq(above));
    Seen& seen = count(static_cast<size_t>(range - ranges.begin()));
    seen.hasLeast = seen.hasLeast || std::is_eq(below);
    seen.hasMost = seen.hasMost || std::is_eq(above);
  }

  FieldSummary summary_;
  const size_t field_;
  uint64_t record_ = 0;
  // Of the block.
  uint64_t missing_ = 0;
  std::vector<Seen> seen_;
};

class FilterCheck final : public PieceCheck {
 public:
  FilterCheck(Buffer rows, size_t blocks, size_t field, bool hasWords)
      : rows_(std::move(rows)),
        blocks_(blocks),
        lines_(rows_.size() / rowBytes(blocks)),
        field_(field),
        hasWords_(hasWords) {}

  void add(Vectors& records, size_t block, size_t /*first*/) override {
    if (passesAll(block)) return;
    for (const Row row : records.rows()) {
      if (hasWords_) {
        words_.add(records.open(row), field_);
        continue;
      }
      forEachSummarized(records, field_, row, [&](const Scalar& value) {
        if (isFiltered(familyOf(value))) requirePassing(block, hashOf(value, scratch_));
      });
    }
  }

  void endBlock(size_t block) override {
    if (!hasWords_ || passesAll(block)) return;
    const WordCollector::Words& words = words_.endBlock();
    if (!words) return require(false);
    for (const uint64_t hash : *words) requirePassing(block, hash);
  }

 private:
  BloomLine lineOf(size_t block, size_t line) const {
    return load<BloomLine>(rows_.data() + line * rowBytes(blocks_) + block * sizeof(BloomLine));
  }
  bool passesAll(size_t block) const {
    for (size_t line = 0; line < lines_; ++line) {
      if (std::ranges::min(lineOf(block, line).words) != UINT64_MAX) return false;
    }
    return true;
  }
  void requirePassing(size_t block, uint64_t hash) {
    const BloomProbe probe(hash);
    require(probe.isIn(lineOf(block, probe.lineAmong(lines_))));
  }

  const Buffer rows_;
  const size_t blocks_;
  const size_t lines_;
  const size_t field_;
  const bool hasWords_;
  WordCollector words_;
  Buffer scratch_;
};

class ProfileCheck final : public PieceCheck {
 public:
  explicit ProfileCheck(ByteView bytes) { require(addStoredProfile(bytes, 0, stored_)); }

  void add(Vectors& records, size_t /*block*/, size_t /*first*/) override {
    for (const Row row : records.rows()) {
      found_.startRecord();
      FieldReader& reader = records.open(row);
      found_.add(found_.root(), reader, records.batch().enter(row));
    }
  }

  void endStripe() override { compare(stored_.root(), found_.root(), 0); }

 private:
  // Examples, and the order in which things were first seen, change no answer.
  void compare(const ProfileNode& stored, ProfileNode& found, unsigned depth) {
    require(stored.records == found.records && !found.isPartial && stored.traits == found.traits &&
            stored.tallies.size() == found.tallies.size() &&
            stored.members.size() == found.members.size() && !stored.elements == !found.elements);
    if (!isSound()) return;
    for (const ProfileNode::Tally& tally : stored.tallies)
      require(found_.tally(found, tally.sort, tally.type, tally.tag).count == tally.count);
    if (stored.elements) compare(*stored.elements, *found.elements, depth + 1);
    for (const auto& member : stored.members) {
      ProfileNode* same = found_.member(found, member->key, member->isNamed, depth + 1);
      if (same == nullptr) return require(false);
      compare(*member, *same, depth + 1);
    }
  }

  Profile stored_{kStoredScope};
  Profile found_{kStoredScope};
};

}  // namespace

std::unique_ptr<PieceCheck> PieceCheck::of(const StripeHead& head, const StripePiece& piece,
                                           Buffer bytes, FieldSet& fields) {
  if (piece.kind == PieceKind::Profile) return std::make_unique<ProfileCheck>(bytes.view());
  const size_t field = piece.kind == PieceKind::Sizes ? 0 : fields.add(head.paths[piece.path].text);
  if (piece.kind == PieceKind::Summary)
    return std::make_unique<SummaryCheck>(std::move(bytes), head.blocks, field);
  if (piece.kind >= PieceKind::ValueFilter)
    return std::make_unique<FilterCheck>(std::move(bytes), head.blocks.size(), field,
                                         piece.kind == PieceKind::WordFilter);
  std::unique_ptr<const StoredColumn> column = StoredColumn::unpack(std::move(bytes), head.blocks);
  if (!column) return nullptr;
  return std::make_unique<ColumnCheck>(
      std::move(column), piece.kind == PieceKind::Sizes ? std::nullopt : std::optional(field),
      piece.kind == PieceKind::TimeColumn);
}

}  // namespace cborseek
