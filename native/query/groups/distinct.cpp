#include "query/groups/distinct.hpp"

#include "query/groups/group_keys.hpp"

namespace cborseek {
namespace {

// Calls `visit(index)` for each of `numbers` whose key was new to a table that had `known` keys.
template <class Visit>
void forEachNew(std::span<const uint32_t> numbers, size_t known, Visit visit) {
  for (size_t index = 0; index < numbers.size(); ++index) {
    if (numbers[index] != known) continue;
    visit(index);
    ++known;
  }
}

}  // namespace

void DistinctColumn::add(Vectors& matches, std::span<const uint32_t> groups, const KeyStore& keys) {
  values_.clear();
  owners_.clear();
  Buffer& out = values_.open();
  const uint32_t* group = groups.data();
  const auto addValue = [&](auto append) {
    const size_t start = out.size();
    appendWithSlack(out, keys[*group]);
    const size_t value = out.size();
    append();
    if (out.data()[value] == initialByte(Kind::Simple, simple::kNull)) return out.truncate(start);
    values_.endKey();
    owners_.push_back(*group);
  };
  for (const Row row : matches.rows()) {
    if (const Cell cell = matches[metric_.field][row]; cell.type == Cell::Type::Other) {
      FieldReader& reader = matches.open(row);
      reader.forEachPlace(reader.find(metric_.field),
                          [&](Place place) { addValue([&] { reader.appendNormal(place, out); }); });
    } else if (cell.type != Cell::Type::Missing) {
      addValue([&] { appendNormal(out, cell); });
    }
    ++group;
  }

  const size_t known = recent_.size();
  values_.hashAll(hashed_);
  recent_.number(hashed_, numbers_);
  forEachNew(numbers_, known, [&](size_t index) { groupOf_.push_back(owners_[index]); });
}

void DistinctColumn::handIn() {
  constexpr uint64_t kMostBytes = uint64_t{1} << 30;
  all_.tables.distribute(
      recent_.keys(), [&](std::unique_ptr<KeyTable>& table, auto keys, auto own) {
        if (!table) table = std::make_unique<KeyTable>();
        const size_t known = table->size();
        const uint64_t bytes = table->bytes();
        table->number(keys, numbers_);
        forEachNew(numbers_, known, [&](size_t index) { ++counts_[groupOf_[own[index]]]; });
        if ((all_.bytes += table->bytes() - bytes) > kMostBytes) {
          throw Error(code::kLimit, "the distinct values of `" + metric_.name +
                                        "` take over 1 GiB; narrow the query");
        }
      });
  recent_.clear();
  groupOf_.clear();
}

void DistinctColumn::merge(std::span<const uint32_t> groups, const MetricColumn& other,
                           std::span<const uint32_t> theirs) {
  const std::vector<uint64_t>& counts = static_cast<const DistinctColumn&>(other).counts_;
  for (size_t index = 0; index < groups.size(); ++index)
    counts_[groups[index]] += counts[theirs[index]];
}

}  // namespace cborseek
