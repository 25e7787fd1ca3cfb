#include "query/groups/distinct.hpp"

#include "query/groups/group_keys.hpp"

namespace cborseek {

void DistinctValues::count() {
  for (size_t part = 0; part < kPartitions; ++part) {
    const std::unique_ptr<KeyTable> table = std::move(tables[part]);
    for (size_t value = 0; table && value < table->size(); ++value) {
      const auto id = load<GroupId>(table->keys()[value].data());
      std::vector<uint32_t>& ofGroups = counts.at(id.partition());
      if (id.number() >= ofGroups.size()) ofGroups.resize(id.number() + size_t{1});
      ++ofGroups[id.number()];
    }
  }
}

void DistinctColumn::add(Vectors& matches, std::span<const uint32_t> groups) {
  Buffer& out = recent_.open();
  const uint32_t* group = groups.data();
  const auto addValue = [&](auto append) {
    const size_t start = out.size();
    out.appendLittle(*group, sizeof(GroupId));
    append();
    if (out.data()[start + sizeof(GroupId)] == initialByte(Kind::Simple, simple::kNull))
      out.truncate(start);
    else recent_.endKey();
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
}

void DistinctColumn::handIn(std::span<const GroupId> ids) {
  constexpr uint64_t kMostBytes = uint64_t{1} << 30;
  uint8_t* value = recent_.open().data();
  for (size_t number = 0; number < recent_.size(); value += recent_[number++].size())
    store(value, ids[load<uint32_t>(value)]);

  std::vector<uint32_t> numbers;
  all_.tables.distribute(recent_, [&](size_t part, auto keys, auto /*theirs*/) {
    std::unique_ptr<KeyTable>& table = all_.tables[part];
    if (!table) table = std::make_unique<KeyTable>();
    const uint64_t bytes = table->bytes();
    table->number(keys, numbers);
    const uint64_t total = all_.bytes += table->bytes() - bytes;
    if (total <= kMostBytes) return;
    throw Error(code::kLimit,
                "the distinct values of `" + metric_.name + "` take over 1 GiB; narrow the query");
  });
  recent_.clear();
}

bool DistinctColumn::settle(size_t partition) {
  counts_ = std::move(all_.counts.at(partition));
  return true;
}

}  // namespace cborseek
