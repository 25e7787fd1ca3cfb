#include "query/sinks/sort_sink.hpp"

#include "query/sinks/sort_key.hpp"

namespace cborseek {

void SortSink::Keys::add(std::string_view key, uint64_t limit) {
  constexpr uint64_t kSlack = 256;
  if (!bound_.empty() && key >= bound_) return;
  entries_.push_back({loadBig(asBytes(key).data(), sizeof(uint64_t)),
                      static_cast<uint32_t>(bytes_.size()), static_cast<uint32_t>(key.size())});
  bytes_.append(key);
  if (size() > kSlack && (size() - kSlack) / 2 > limit) keepFirst(limit);
}

void SortSink::Keys::keepFirst(uint64_t limit) {
  if (size() <= limit) return;
  const auto cut = entries_.begin() + static_cast<ptrdiff_t>(limit);
  std::ranges::nth_element(entries_, cut, before());
  bound_ = textOf(*cut);
  entries_.erase(cut, entries_.end());
  Buffer kept;
  for (Entry& entry : entries_) {
    kept.append(textOf(entry));
    entry.offset = static_cast<uint32_t>(kept.size() - entry.size);
  }
  bytes_ = std::move(kept);
}

void SortSink::Keys::sort() { std::ranges::sort(entries_, before()); }

void SortSink::requireRoom(const Keys& keys, size_t more) const {
  if (keys.bytes() + more <= ordering_.mostBytes) return;
  throw Error(code::kLimit, "the keys to sort take over " +
                                std::to_string(ordering_.mostBytes >> 20) +
                                " MiB; narrow the query, or set `limit`");
}

class SortSink::SortIntake final : public Intake {
 public:
  explicit SortIntake(SortSink& sink) : sink_(sink), ordering_(sink.ordering_) {}

  bool take(Matches& matches) override {
    constexpr uint64_t kMostBytesPerThread = uint64_t{4} << 20;
    const Ordering::Key first = ordering_.keys.front();
    std::optional<double> bound = leadingNumber(own_.bound(), first.descending);
    matches.forAll([&] {
      if (bound && isPast(*bound, first, matches.fields())) return;
      const uint64_t position = matches.position();
      key_.clear();
      for (const Ordering::Key& key : ordering_.keys) appendKey(key, matches.fields());
      key_.appendBig(ordering_.reverse ? ~position : position, sizeof position);
      sink_.requireRoom(own_, key_.size());
      own_.add(asText(key_.view()), ordering_.limit);
      bound = leadingNumber(own_.bound(), first.descending);
    });
    if (own_.bytes() >= kMostBytesPerThread) merge();
    return true;
  }

  void merge() override {
    const Keys keys = std::exchange(own_, {});
    const std::scoped_lock lock(sink_.mutex_);
    for (size_t index = 0; index < keys.size(); ++index) {
      sink_.requireRoom(sink_.keys_, keys[index].size());
      sink_.keys_.add(keys[index], ordering_.limit);
    }
  }

 private:
  // Most records of a search for the top few end here, with no key made.
  CBORSEEK_INLINE static bool isPast(double bound, Ordering::Key key, FieldReader& fields) {
    bool hasValue = false;
    const bool mayEnter = fields.some(fields.find(key.field), [&](const Scalar& value) {
      const std::optional<double> number = value.plainNumber();
      hasValue = true;
      return !number || !(key.descending ? *number < bound : *number > bound);
    });
    return !mayEnter && (hasValue || key.descending);
  }

  // Of several values, the one that comes first in this direction counts. None sorts as null does.
  void appendKey(const Ordering::Key& key, FieldReader& fields) {
    const size_t begin = key_.size();
    const auto offer = [&](const Scalar& value) {
      const size_t rival = key_.size();
      appendSortKey(key_, ordering_.times->sortable(value));
      if (key.descending) invertFrom(key_, rival);
      if (rival == begin) return;
      const std::string_view all = asText(key_.view());
      const std::string first(std::min(all.substr(begin, rival - begin), all.substr(rival)));
      key_.truncate(begin);
      key_.append(first);
    };
    fields.forEach(fields.find(key.field), offer);
    if (key_.size() == begin) offer(Scalar());
  }

  SortSink& sink_;
  const Ordering& ordering_;
  Keys own_;
  Buffer key_;
};

std::unique_ptr<Sink::Intake> SortSink::intake() { return std::make_unique<SortIntake>(*this); }

Rows SortSink::finish() {
  Keys keys = std::exchange(keys_, {});
  keys.keepFirst(ordering_.limit);
  keys.sort();
  Rows rows;
  for (size_t index = 0; index < keys.size(); ++index) {
    const uint64_t stored =
        loadBig(asBytes(keys[index]).last(sizeof(uint64_t)).data(), sizeof(uint64_t));
    rows.endRow(ordering_.reverse ? ~stored : stored);
  }
  return rows;
}

}  // namespace cborseek
