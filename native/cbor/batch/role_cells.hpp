#pragma once

#include "cbor/batch/cell.hpp"
#include "cbor/value/roles.hpp"

namespace cborseek {

// Turns the cells of stored values into those of `$time`, `$level` and `$message`, by the rule of
// `sureMeaningOf`. The result is `Other` where that rule gives nothing. One per thread.
class RoleCells {
 public:
  // `times` must outlive this object.
  explicit RoleCells(const TimeRules& times) : times_(times) {}

  CBORSEEK_INLINE Cell timeOf(Cell stored, RoleHint hint) const {
    if (stored.type == Cell::Type::Time) return stored;
    if (stored.type == Cell::Type::Integer) {
      const std::optional<TimeUnit> unit =
          TimeRules::likelyUnitOf(static_cast<double>(stored.integer()));
      if (unit && times_.unit().value_or(*unit) == *unit)
        return Cell::ofTime(TimeRules::instantOfCount(stored.bits, *unit));
    } else if (stored.type == Cell::Type::Text) {
      if (const std::optional<Instant> time = TimeText::readRfc3339(asText(stored.text())))
        return Cell::ofTime(*time);
    }
    return byRule(Role::Time, stored, hint);
  }

  // A log has few levels, so each is ranked once.
  CBORSEEK_INLINE Cell levelOf(Cell stored, RoleHint hint) {
    Spelling spelling{stored.bits, 0, 1 + static_cast<uint32_t>(hint.scale)};
    if (stored.type == Cell::Type::Text && stored.size <= 2 * sizeof(uint64_t)) {
      const auto word = [&](size_t at) {
        return load<uint64_t>(stored.text().data() + at) &
               load<uint64_t>(maskOfLength(stored.size) + at);
      };
      spelling = {word(0), word(sizeof(uint64_t)), spelling.form | (stored.size + 1) << 8};
    } else if (stored.type != Cell::Type::Integer) {
      return byRule(Role::Level, stored, hint);
    }
    auto& [known, level] = levels_[(spelling.first + spelling.form) * 0x9e3779b97f4a7c15U >> 57];
    if (known != spelling) [[unlikely]] {
      known = spelling;
      level = byRule(Role::Level, stored, hint);
    }
    return level;
  }

  static Cell messageOf(Cell stored) {
    return stored.type == Cell::Type::Text ? stored : Cell{Cell::Type::Other};
  }

 private:
  struct Spelling {
    uint64_t first;
    uint64_t second;
    // The scale, and for text its length. It is never 0.
    uint32_t form;

    bool operator==(const Spelling&) const = default;
  };

  CBORSEEK_APART Cell byRule(Role role, Cell stored, RoleHint hint) const {
    if (stored.type == Cell::Type::Other) return {Cell::Type::Other};
    const std::optional<Scalar> meaning = stored.withScalar(
        [&](const Scalar& value) { return sureMeaningOf(role, value, hint, times_); });
    return meaning ? Cell::ofMeaning(*meaning) : Cell{Cell::Type::Other};
  }

  const TimeRules& times_;
  std::array<std::pair<Spelling, Cell>, 128> levels_{};
};

}  // namespace cborseek
