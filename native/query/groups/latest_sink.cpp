#include "query/groups/latest_sink.hpp"

#include "query/groups/group_keys.hpp"

namespace cborseek {

class LatestSink::LatestIntake final : public Intake {
 public:
  explicit LatestIntake(LatestSink& sink) : sink_(sink), maker_(sink.latest_.grouping) {}

  std::optional<Row> take(Vectors& matches) override {
    constexpr uint64_t kEnoughBytes = uint64_t{256} << 10;
    maker_.start(matches);
    for (const HashedKey& key : maker_.of(matches, matches.rows())) {
      appendWithSlack(keys_.open(), key.view());
      keys_.endKey();
    }
    for (const Row row : matches.rows()) picks_.push_back(Pick::of(matches.batch(), row));
    if (keys_.bytes() >= kEnoughBytes) merge();
    return {};
  }

  void merge() override {
    sink_.add(keys_, picks_);
    keys_.clear();
    picks_.clear();
  }

 private:
  LatestSink& sink_;
  GroupKeys maker_;
  KeyStore keys_;
  std::vector<Pick> picks_;
};

std::unique_ptr<Sink::Intake> LatestSink::intake() { return std::make_unique<LatestIntake>(*this); }

void LatestSink::add(const KeyStore& keys, std::span<const Pick> picks) {
  std::vector<uint32_t> numbers;
  parts_.distribute(
      keys, [&](size_t number, std::span<const HashedKey> own, std::span<const uint32_t> theirs) {
        if (!parts_[number]) parts_[number] = std::make_unique<Part>();
        Part& part = *parts_[number];
        const uint64_t before = part.bytes();
        part.keys.number(own, numbers);
        for (size_t index = 0; index < own.size(); ++index) {
          const Pick& pick = picks[theirs[index]];
          if (numbers[index] == part.picks.size()) part.picks.push_back(pick);
          Pick& kept = part.picks[numbers[index]];
          if (pick.position == kept.position) continue;
          // Records that lack the key are not versions of one another, so all of them are kept.
          if (own[index].bytes[0] == kMissingKey) part.keyless.push_back(pick);
          else if (pick.position > kept.position) kept = pick;
        }
        bytes_ += part.bytes() - before;
      });
  if (bytes_ <= latest_.mostBytes) return;
  throw Error(code::kLimit,
              "the different keys take over " + std::to_string(latest_.mostBytes >> 20) + " MiB")
      .about("where", "take a part of the keys at a time, with `where`");
}

std::vector<Pick> LatestSink::takePicks() {
  std::vector<Pick> all;
  for (size_t number = 0; number < kPartitions; ++number) {
    const std::unique_ptr<Part> part = std::move(parts_[number]);
    if (!part) continue;
    all.insert(all.end(), part->picks.begin(), part->picks.end());
    all.insert(all.end(), part->keyless.begin(), part->keyless.end());
  }
  std::ranges::sort(all, {}, &Pick::position);
  return all;
}

}  // namespace cborseek
