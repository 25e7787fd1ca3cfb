#include "tools/repair/recover.hpp"

#include "cbor/resolve/record_packer.hpp"
#include "cbor/resolve/transcoder.hpp"

namespace cborseek::repair {
namespace {

constexpr size_t kBatchBytes = size_t{256} << 10;

std::unique_ptr<IndexBuilder> builderLike(const Subject& log, Recipe recipe) {
  if (log.snapshot().indexed()) recipe.index.stride = log.snapshot().nodes().stride();
  recipe.home.neighbour = log.snapshot().options().path;
  std::unique_ptr<IndexBuilder> builder;
  // A damaged frame may name a field that is no path.
  if (log.hasReadableFrame() || log.snapshot().checkpoint() != nullptr)
    damageFrom([&] { builder = startBuilder(inherit(recipe, log.snapshot()), 0); });
  return builder ? std::move(builder) : startBuilder(recipe, 0);
}

class Copier final : public Findings {
 public:
  Copier(const Subject& log, const RecoverOptions& options,
         const std::function<void(ByteView)>& write)
      : salvage_(options.salvage),
        checkedByZstd_(log.isCheckedByZstd()),
        write_(write),
        builder_(builderLike(log, options.recipe)) {}

  Recovery finish() && {
    flush();
    builder_->frame()->stream(write_);
    return std::move(report_);
  }

  void keep(const Run& run, ContentChecker& content) override {
    Resolver& resolver = content.resolver();
    if (run.bytes.end <= content.recordsFrom() && run.bytes.size() <= kBatchBytes) [[likely]] {
      resolver.reader().appendTo(batch_, run.bytes);
      return count(run);
    }
    for (Span item{run.bytes.begin, run.bytes.begin}; item.end < run.bytes.end;) {
      item = {item.end, skip(resolver.reader(), item.end)};
      if (item.begin < content.recordsFrom()) resolver.reader().appendTo(batch_, item);
      else if (!expand(resolver, item)) continue;
      count({item, 1, run.certain, run.checked});
    }
  }

  void lose(Loss loss) override {
    Loss* last = report_.lost.empty() ? nullptr : &report_.lost.back();
    if (last == nullptr || last->bytes.end != loss.bytes.begin ||
        last->cause.code != loss.cause.code)
      return report_.lost.push_back(std::move(loss));
    last->bytes.end = loss.bytes.end;
    if (last->items && loss.items) *last->items += *loss.items;
    else last->items.reset();
  }

  void dropFrame(Span /*frame*/) override { ++report_.droppedFrames; }
  void fault(const Error& /*error*/) override {}

  bool suspect(Loss block) override {
    if (!salvage_) lose(std::move(block));
    return salvage_;
  }

 private:
  // The record that defined an id may be lost, so records are spelled out, and `flush` packs them.
  bool expand(Resolver& resolver, Span item) {
    if (!packing_) flush();
    packing_ = true;
    const size_t size = batch_.size();
    resolver.enter(item.begin);
    const std::optional<Error> error =
        damageFrom([&] { transcode(resolver, {item.begin}, batch_); });
    if (!error) return true;
    batch_.truncate(size);
    lose({item, {}, 1, *error});
    return false;
  }

  void count(const Run& run) {
    const Span positions{report_.items, report_.items + run.items};
    report_.items = positions.end;
    if (!run.checked && !checkedByZstd_) report_.unchecked += run.items;
    if (batch_.size() >= kBatchBytes) flush();
    if (run.certain) return;
    std::vector<Guess>& guesses = report_.uncertain;
    if (guesses.empty() || guesses.back().bytes.end != run.bytes.begin)
      return guesses.push_back({positions, run.bytes});
    guesses.back().positions.end = positions.end;
    guesses.back().bytes.end = run.bytes.end;
  }

  void flush() {
    if (packing_) batch_ = packRecords(batch_.view(), builder_->dictionary());
    builder_->add(batch_.view());
    write_(batch_.view());
    batch_.clear();
  }

  bool salvage_;
  bool checkedByZstd_;
  const std::function<void(ByteView)>& write_;
  std::unique_ptr<IndexBuilder> builder_;
  Buffer batch_;
  bool packing_ = false;
  Recovery report_;
};

}  // namespace

Recovery recover(const std::shared_ptr<const Source>& stored, const RecoverOptions& options,
                 const std::function<void(ByteView)>& write, Progress& progress) {
  const Subject log(stored, options, progress);
  Copier copier(log, options, write);
  progress.startPass(1);
  LogWalk(log, copier, options.salvage, progress).run();

  // A cut that falls between two records leaves no bytes to report, and has lost some all the same.
  const std::optional<Error>& fault = log.compressionFault();
  const uint64_t end = log.source().size();
  if (fault && fault->code == code::kTruncated) copier.lose({{end, end}, {}, {}, *fault});
  return std::move(copier).finish();
}

}  // namespace cborseek::repair
