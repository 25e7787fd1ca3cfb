#include "tools/edit/log_copier.hpp"

#include "cbor/resolve/record_packer.hpp"
#include "cbor/resolve/transcoder.hpp"
#include "cbor/wire/skipper.hpp"

namespace cborseek {

LogCopier::LogCopier(const Snapshot& log, const Recipe& recipe, bool packs, Sink sink,
                     Progress* progress)
    : log_(log),
      packs_(packs),
      sink_(std::move(sink)),
      progress_(progress),
      stable_(log.source(), StableSource::kScan),
      resolver_(Reader(stable_, log.data().end), log.definitions(), log.options().limits),
      builder_(startBuilder(recipe, log.data().begin)) {
  resolver_.reader().stream({0, log.data().begin}, std::cref(sink_));
}

void LogCopier::copy(Span records) {
  Reader& in = resolver_.reader();
  for (uint64_t at = records.begin; at < records.end; flushIfFull()) {
    if (packs_) {
      resolver_.enter(at);
      at = transcode(resolver_, {at}, batch_);
    } else {
      // A batch ends with a record, as it does at any anchor.
      const uint64_t wanted = at + StableSource::kScan;
      uint64_t end = wanted < records.end ? log_.items().anchorAround(wanted).offset : records.end;
      if (end <= at) end = skip(in, at);
      in.appendTo(batch_, {std::exchange(at, end), end});
    }
    if (progress_ != nullptr && batch_.size() >= StableSource::kScan) progress_->report(at);
  }
}

void LogCopier::add(ByteView record) {
  batch_.append(record);
  flushIfFull();
}

uint64_t LogCopier::finish() {
  flush();
  builder_->frame()->stream(sink_);
  return builder_->count();
}

void LogCopier::flushIfFull() {
  if (batch_.size() >= StableSource::kScan) flush();
}

void LogCopier::flush() {
  if (packs_) batch_ = packRecords(batch_.view(), builder_->dictionary());
  builder_->add(batch_.view());
  sink_(batch_.view());
  batch_.clear();
}

void refuseJoins(const Snapshot& log) {
  if (log.items().all().joins.empty()) return;
  throw Error(code::kBadIndex,
              "an index frame stands among the records; `cborseek recover` drops it");
}

}  // namespace cborseek
