#include "query/sinks/profile_sink.hpp"

#include "query/profile/stored.hpp"

namespace cborseek {

class ProfileSink::StripeCounter final : public Counter {
 public:
  StripeCounter(ProfileSink& sink, Profile& profile, const Summaries& summaries, uint64_t first)
      : sink_(sink), profile_(profile), summaries_(summaries), first_(first) {}

  bool addAny(uint64_t /*matches*/) override { return false; }
  bool addInBlock(size_t /*block*/, uint64_t /*matches*/) override { return false; }
  bool addStripe(size_t stripe) override {
    const StripeHead& head = summaries_.stripes()[stripe];
    const StripePiece* piece = head.find(PieceKind::Profile, "");
    const std::optional<Buffer> packed =
        piece != nullptr ? summaries_.store().load(stripe, *piece) : std::nullopt;
    if (!packed || !addStoredProfile(packed->view(), first_ + head.items().begin, profile_))
      return false;
    sink_.rows_ += head.items().size();
    return true;
  }
  void finish() override {}

 private:
  ProfileSink& sink_;
  Profile& profile_;
  const Summaries& summaries_;
  const uint64_t first_;
};

class ProfileSink::ProfileIntake final : public Intake {
 public:
  ProfileIntake(ProfileSink& sink, Profile& share) : sink_(sink), profile_(share) {
    if (!sink.projection_.columns) return;
    for (const Projection::Column& column : *sink.projection_.columns)
      columns_.emplace_back(column.field, &share.column(column.name));
  }

  void startChunk(Turn turn) override { profile_.startChunk(turn.scanned); }

  std::unique_ptr<Counter> counter(const Part& part, Summaries* summaries) override {
    if (sink_.wanted_ != Wanted::Stored || summaries == nullptr) return nullptr;
    return std::make_unique<StripeCounter>(sink_, profile_, *summaries, part.first);
  }

  std::optional<Row> take(Vectors& matches) override {
    if (sink_.wanted_ == Wanted::Stored) profile_.startChunk(matches.batch()[0].position);
    for (const Row row : matches.rows()) {
      if (sink_.wanted_ == Wanted::Paths) addPaths(matches, row);
      else add(matches, row);
    }
    sink_.rows_ += matches.rows().size();
    return {};
  }

  bool endChunk() override { return !sink_.satisfied(); }

 private:
  void add(Vectors& matches, Row row) {
    profile_.startRecord();
    FieldReader& reader = matches.open(row);
    if (!sink_.projection_.columns) {
      profile_.add(profile_.root(), reader, matches.batch().enter(row));
      return;
    }
    ++profile_.tally(profile_.root(), Sort::Map, ValueType::Map).count;
    for (const auto& column : columns_) {
      ProfileNode& node = *column.second;
      if (const Found found = reader.find(column.first); !found.isAbsent())
        withField(reader, found,
                  [&](FieldReader& within, Place place) { profile_.add(node, within, place, 1); });
      else if (sink_.projection_.missingAsNull)
        ++profile_.tally(node, Sort::Null, ValueType::Null).count;
    }
  }

  void addPaths(Vectors& matches, Row row) {
    Batch& batch = matches.batch();
    const Layouts::Fit* fit = batch[row].fit;
    const bool showsAllKeys = fit != nullptr && !fit->mayHideMaps && !sink_.projection_.columns;
    if (showsAllKeys && seen_.find(batch.layouts(), *fit, batch[row].offset) != nullptr) return;
    try {
      matches.open(row);
      batch.resolver().takeReliance();
      add(matches, row);
      if (showsAllKeys) seen_.note(batch.layouts(), *fit, batch.resolver().takeReliance(), true);
    } catch (const Error& error) {
      if (error.code == code::kFileChanged) throw;
    }
  }

  ProfileSink& sink_;
  Profile& profile_;
  // The field and the node of each selected column.
  std::vector<std::pair<size_t, ProfileNode*>> columns_;
  LayoutMemo<bool> seen_;
};

std::unique_ptr<Sink::Intake> ProfileSink::intake() {
  const std::scoped_lock lock(mutex_);
  return std::make_unique<ProfileIntake>(*this, shares_.emplace_back(scope_));
}

Round ProfileSink::drain(size_t /*chunks*/) {
  for (const Profile& share : std::exchange(shares_, {})) profile_.merge(share);
  return {};
}

void ProfileSink::report(Report& report) const {
  report.add("rows", rows_);
  Profile ranked(scope_);
  ranked.merge(profile_);
  ranked.rankSightings();
  ranked.append(report.add("profile"));
}

}  // namespace cborseek
