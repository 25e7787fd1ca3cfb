#include "read/overview.hpp"

#include "cbor/value/time_rules.hpp"
#include "index/stripe/packing.hpp"
#include "read/summaries.hpp"

namespace cborseek {
namespace {

class Overview {
 public:
  Overview(const FieldSummary& summary, std::span<const Block> blocks, uint64_t records)
      : values_(summary.values()),
        counts_(values_.size()),
        unreadable_(records - blocks.back().items.end) {
    for (size_t number = 0; number < blocks.size(); ++number) {
      const FieldSummary::Entry& entry = summary[number];
      missing_ += entry.missing;
      if (entry.form == SummaryForm::Unknown) unreadable_ += blocks[number].items.size();
      if (entry.form != SummaryForm::Tallies) tallied_ = false;
      for (const FieldSummary::Tally& tally : summary.tallies(entry))
        counts_[tally.value] += tally.records;
      for (const FieldSummary::Range& range : summary.ranges(entry))
        include(range.family, range.records, range.least, range.most);
    }
    for (size_t number = 0; number < values_.size(); ++number) {
      const Scalar value = values_[number];
      if (counts_[number] == 0) continue;
      include(familyOf(value), counts_[number], value, value);
      if (const std::optional<Instant> time = TimeRules().spelledInstantOf(value))
        include(Family::Time, counts_[number], Scalar::time(*time), Scalar::time(*time));
    }
  }

  void append(Buffer& out, std::string_view path) const {
    const auto appendField = [&](std::string_view name, uint64_t count) {
      appendText(out, name);
      appendCount(out, count);
    };
    appendHead(out, Kind::Map, tallied_ ? 7 : 6);
    appendText(out, "path");
    appendText(out, path);
    appendField("missing", missing_);
    appendField("nulls", totals_[static_cast<size_t>(Family::Null)].records);
    appendField("nans", totals_[static_cast<size_t>(Family::NaN)].records);
    appendField("unreadable", unreadable_);
    appendText(out, "ranges");
    appendRanges(out);
    if (!tallied_) return;
    appendText(out, "commonest");
    appendCommonest(out);
  }

 private:
  struct Total {
    uint64_t records = 0;
    Scalar least;
    Scalar most;
  };

  void include(Family family, uint64_t records, const Scalar& least, const Scalar& most) {
    Total& total = totals_[static_cast<size_t>(family)];
    if (total.records == 0 || std::is_lt(order(least, total.least))) total.least = least;
    if (total.records == 0 || std::is_gt(order(most, total.most))) total.most = most;
    total.records += records;
  }

  void appendRanges(Buffer& out) const {
    constexpr std::array<std::string_view, kFamilies> kNames{"",      "",        "number", "text",
                                                             "bytes", "boolean", "time"};
    Buffer entries;
    uint64_t count = 0;
    for (size_t family = 0; family < kFamilies; ++family) {
      if (!hasBounds(static_cast<Family>(family)) || totals_[family].records == 0) continue;
      ++count;
      appendText(entries, kNames[family]);
      appendHead(entries, Kind::Map, 2);
      appendText(entries, "min");
      appendScalar(entries, totals_[family].least);
      appendText(entries, "max");
      appendScalar(entries, totals_[family].most);
    }
    appendHead(out, Kind::Map, count);
    out.append(entries.view());
  }

  void appendCommonest(Buffer& out) const {
    appendHead(out, Kind::Array, values_.size());
    for (size_t number = 0; number < values_.size(); ++number) {
      appendHead(out, Kind::Map, 2);
      appendText(out, "value");
      appendScalar(out, values_[number]);
      appendText(out, "count");
      appendCount(out, counts_[number]);
    }
  }

  std::span<const Scalar> values_;
  std::vector<uint64_t> counts_;
  std::array<Total, kFamilies> totals_;
  uint64_t unreadable_;
  uint64_t missing_ = 0;
  bool tallied_ = true;
};

}  // namespace

Buffer overviewOf(const Snapshot& log) {
  const std::shared_ptr<Summaries> summaries = Summaries::of(log);
  Buffer fields;
  uint64_t count = 0;
  for (const std::string& path : summaries ? summaries->paths() : std::vector<std::string>()) {
    FieldSet alone;
    try {
      alone.add(path);
    } catch (const Error&) {
      continue;
    }
    const FieldSummary* summary = summaries->field(alone, 0);
    if (summary == nullptr) continue;
    Overview(*summary, summaries->blocks(), log.items().count()).append(fields, path);
    ++count;
  }
  Buffer out;
  appendHead(out, Kind::Array, count);
  out.append(fields.view());
  return out;
}

}  // namespace cborseek
