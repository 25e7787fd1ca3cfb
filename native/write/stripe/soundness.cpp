#include "write/stripe/soundness.hpp"

#include "base/thread_team.hpp"
#include "query/profile/stored.hpp"
#include "read/legacy/summaries.hpp"
#include "storage/zstd/compressed_source.hpp"
#include "write/stripe/piece_checks.hpp"

namespace cborseek {
namespace {

std::string nameOf(const StripeHead& head, const StripePiece& piece) {
  constexpr std::array<std::string_view, kPieceKinds> kNames{
      "the profile", "the list of sizes", "the summary",    "the column",
      "the column",  "the filter",        "the word filter"};
  const std::string& path = head.paths[piece.path].text;
  return std::string(kNames.at(static_cast<size_t>(piece.kind))) +
         (path.empty() ? "" : " of `" + path + "`");
}

class StripeCheck {
 public:
  StripeCheck(const Snapshot& log, const Stripes& stripes, size_t number,
              std::vector<Error>& faults)
      : log_(log), head_(stripes.heads()[number]), faults_(faults) {
    for (const StripePiece& piece : head_.pieces) {
      std::optional<Buffer> bytes = stripes.load(number, piece);
      // The side file is a cache that a crash may leave unfinished.
      if (!bytes && number < stripes.state().outside) continue;
      checks_.emplace_back(
          &piece, bytes ? PieceCheck::of(head_, piece, std::move(*bytes), fields_) : nullptr);
    }
  }

  void run() {
    if (!addBlocks()) return fault("the blocks do not fit the records");
    for (const auto& [piece, check] : checks_) {
      if (check) check->endStripe();
      if (!check || !check->isSound())
        fault(nameOf(head_, *piece) + " is damaged, or differs from the records");
    }
    if (leavesOut(paths_.root(), "")) fault("the list of paths leaves out one that a record has");
  }

  void fault(const std::string& cause) {
    faults_.emplace_back(code::kBadIndex,
                         "in the stripe of records " + std::to_string(head_.items().begin) +
                             " to " + std::to_string(head_.items().end - 1) + ", " + cause,
                         log_.data().end);
  }

 private:
  bool addBlocks() {
    const StableSource stable(log_.source(), StableSource::kScan);
    Resolver resolver(Reader(stable, log_.data().end), log_.definitions(),
                      {.maxDepth = kDepthCeiling});
    Batch batch(layouts_, {});
    Vectors vectors(batch, fields_);
    for (size_t number = 0; number < head_.blocks.size(); ++number) {
      const Block& block = head_.blocks[number];
      uint64_t offset = block.bytes.begin;
      for (size_t first = 0; first < block.items.size(); first += batch.size()) {
        offset = fill(batch, resolver, offset, block.items.size() - first);
        vectors.fill();
        for (const auto& [piece, check] : checks_) {
          if (check && check->isSound()) check->add(vectors, number, first);
        }
        if (head_.paths[0].extent == StripePath::Extent::Closed) addPaths(vectors);
      }
      if (offset != block.bytes.end) return false;
      for (const auto& [piece, check] : checks_) {
        if (check) check->endBlock(number);
      }
    }
    return true;
  }

  // One record stands for all of its layout.
  void addPaths(Vectors& records) {
    Batch& batch = records.batch();
    for (const Row row : records.rows()) {
      const Layouts::Fit* fit =
          batch[row].fit != nullptr && !batch[row].fit->mayHideMaps ? batch[row].fit : nullptr;
      if (fit != nullptr && seen_.find(layouts_, *fit, batch[row].offset) != nullptr) continue;
      FieldReader& reader = records.open(row);
      batch.resolver().takeReliance();
      paths_.add(paths_.root(), reader, batch.enter(row));
      if (fit != nullptr) seen_.note(layouts_, *fit, batch.resolver().takeReliance(), true);
    }
  }

  // `prefix` is empty, or ends with a dot.
  bool leavesOut(const ProfileNode& node, const std::string& prefix) const {
    return std::ranges::any_of(node.members, [&](const auto& member) {
      return member->isNamed &&
             (head_.lacks(prefix + member->key) || leavesOut(*member, prefix + member->key + '.'));
    });
  }

  // With at least one record, and at most `count`. Returns the offset after them.
  static uint64_t fill(Batch& batch, Resolver& resolver, uint64_t offset, uint64_t count) {
    batch.start(resolver, offset);
    do {
      const std::span<const Layouts::Fit> run = batch.fit(offset, count - batch.size());
      for (const Layouts::Fit& fit : run)
        batch.add({0, std::exchange(offset, offset + fit.size), fit.size, &fit});
      if (!run.empty()) continue;
      const uint64_t record = std::exchange(offset, skip(resolver.reader(), offset));
      batch.add({0, record, offset - record, nullptr});
    } while (batch.size() < count && batch.hasRoomAt(offset));
    batch.selection.selectFirst(batch.size());
    return offset;
  }

  const Snapshot& log_;
  const StripeHead& head_;
  std::vector<Error>& faults_;
  FieldSet fields_;
  // A check is null if its piece is damaged.
  std::vector<std::pair<const StripePiece*, std::unique_ptr<PieceCheck>>> checks_;
  Layouts layouts_{0};
  Profile paths_{kStoredScope};
  LayoutMemo<bool> seen_;
};

std::vector<Error> faultsInStripe(const Snapshot& log, const Stripes& stripes, size_t number) {
  std::vector<Error> faults;
  try {
    StripeCheck(log, stripes, number, faults).run();
  } catch (const Error& error) {
    if (error.code == code::kFileChanged) throw;
    faults.emplace_back(code::kBadIndex,
                        std::string("a stripe describes what cannot be read: ") + error.what(),
                        log.data().end);
  }
  return faults;
}

// Without a seek table, threads that read far apart would each decompress a large frame again.
size_t threadsFor(const Snapshot& log) {
  const zstd::CompressedSource* compressed = zstd::CompressedSource::of(log.content());
  return compressed != nullptr && !compressed->seekable() ? 1 : poolSize();
}

}  // namespace

std::vector<Error> faultsInStripes(const Snapshot& log, Progress* progress) {
  const Stripes stripes(log);
  std::vector<Error> faults;
  if (stripes.isDamaged() && log.frame())
    faults.emplace_back(code::kBadIndex, "the directory of the stripes is damaged", log.data().end);

  std::vector<std::vector<Error>> found(stripes.heads().size());
  std::atomic<uint64_t> checkedBytes = 0;
  const Workers workers{Job::current(), threadsFor(log)};
  workers.forEach(found.size(), [&](size_t number, size_t /*seat*/) {
    found[number] = faultsInStripe(log, stripes, number);
    if (progress != nullptr) progress->mark(checkedBytes += stripes.heads()[number].bytes().size());
  });
  for (const std::vector<Error>& some : found)
    faults.insert(faults.end(), some.begin(), some.end());
  return faults;
}

void requireSoundStripes(const Snapshot& file) {
  legacy::requireSoundBlocks(file);
  if (!file.frame()) return;
  if (const std::vector<Error> faults = faultsInStripes(file); !faults.empty())
    throw Error(faults.front());
}

}  // namespace cborseek
