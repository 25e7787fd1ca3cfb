#include "query/groups/group_order.hpp"

#include "query/groups/group_keys.hpp"
#include "query/order/ranking.hpp"
#include "query/order/sort_key.hpp"

namespace cborseek {
namespace {

// Makes the sort key of one group after another.
class Sorting {
 public:
  Sorting(const Aggregation& aggregation, const Groups& groups)
      : aggregation_(aggregation), groups_(groups), columns_(aggregation.orderBy) {
    for (size_t key = 0; key < aggregation.keys.size(); ++key) columns_.push_back({key, false});
  }

  // Most groups of a search for the top few end here, with no key made. It goes by the leading
  // numbers of the bound: figures, and a key that is a count or an id.
  bool isPast(std::string_view bound, size_t group) {
    for (const auto [column, descending] : columns_) {
      const std::optional<double> number = numberOf(group, column);
      const LeadingBound leading(bound, descending);
      if (leading.excludes(number)) return true;
      if (!leading.equals(number)) break;
      bound.remove_prefix(LeadingBound::kBytes);
    }
    return false;
  }

  Buffer& keyOf(size_t group) {
    key_.clear();
    parts_.clear();
    KeyParts parts(groups_.keys()[group]);
    while (parts_.size() < aggregation_.keys.size()) parts_.push_back(parts.next());
    mayTie_ = false;
    for (const auto [column, descending] : columns_) {
      const size_t begin = key_.size();
      if (column < parts_.size()) appendPart(aggregation_.keys[column].field, parts_[column]);
      else
        appendSortKey(
            key_, aggregation_.metrics[column - parts_.size()].sortable(figureOf(group, column)));
      if (descending) invertFrom(key_, begin);
    }
    // Keys that sort alike, as two spellings of one time do, go by their bytes.
    if (mayTie_) key_.append(groups_.keys()[group]);
    return key_;
  }

 private:
  CBORSEEK_INLINE Scalar figureOf(size_t group, size_t column) {
    return groups_.figureOf(group, column - aggregation_.keys.size(), storage_);
  }

  CBORSEEK_INLINE std::optional<double> numberOf(size_t group, size_t column) {
    if (column >= aggregation_.keys.size()) return figureOf(group, column).plainNumber();
    const Head head = parseHead(groups_.keys()[group].data(), 0);
    if (column != 0 || head.kind != Kind::Unsigned) return {};
    return Scalar::integer(head.argument).plainNumber();
  }

  void appendPart(size_t field, ByteView normal) {
    // The slack of a key lets a head be read whole.
    const Head head = parseHead(normal.data(), 0);
    if (head.kind == Kind::Unsigned) return appendSortKey(key_, Scalar::integer(head.argument));
    if (head.kind == Kind::Text)
      return appendValue(field, Scalar::text(normal.subspan(head.size)), normal);
    BytesResolver resolver(normal, {.maxDepth = kDepthCeiling});
    appendValue(field, readScalar(*resolver, resolver->resolve({})), normal);
  }

  void appendValue(size_t field, const Scalar& stored, ByteView normal) {
    const Scalar value = aggregation_.fields.sortable(field, stored);
    appendSortKey(key_, value);
    mayTie_ = mayTie_ || value.type != stored.type || value.type == Scalar::Type::Instant ||
              value.type == Scalar::Type::Bytes;
    // A missing key sorts just after null, and containers by their bytes.
    if (value.type == Scalar::Type::Null || value.type == Scalar::Type::Other) key_.append(normal);
  }

  const Aggregation& aggregation_;
  const Groups& groups_;
  std::vector<Aggregation::SortKey> columns_;
  std::vector<ByteView> parts_;
  bool mayTie_ = false;
  Buffer key_;
  Buffer storage_;
};

}  // namespace

Buffer sortGroups(const Aggregation& aggregation, const Groups& groups, size_t partition) {
  Sorting sorting(aggregation, groups);
  KeySorter sorter(aggregation.limit);
  for (size_t group = 0; group < groups.size(); ++group) {
    if (!sorter.bound().empty() && sorting.isPast(sorter.bound(), group)) continue;
    Buffer& key = sorting.keyOf(group);
    while (key.size() + sizeof(GroupId) < KeySorter::kPrefixBytes) key.push(0);
    store(key.extend(sizeof(GroupId)), GroupId(partition, group));
    sorter.add(key.view());
  }
  return sorter.takeSorted();
}

GroupId groupOfSortKey(ByteView key) { return load<GroupId>(key.last(sizeof(GroupId)).data()); }

}  // namespace cborseek
