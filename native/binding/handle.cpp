// Opening, refreshing, sharing and closing.
#include "binding/handle.hpp"

#include "binding/task.hpp"
#include "read/journal_check.hpp"
#include "read/log_start.hpp"
#include "read/lost_items.hpp"
#include "read/open_source.hpp"
#include "read/opening.hpp"
#include "read/summaries.hpp"
#include "storage/range_source.hpp"
#include "write/stripe/soundness.hpp"

namespace cborseek::binding {
namespace {

std::shared_ptr<const Snapshot> snapshotOf(const std::shared_ptr<const File>& file,
                                           const OpenOptions& options, const Snapshot* earlier,
                                           FileSource::Mode mode = FileSource::Mode::Mapped) {
  return despiteAppends([&] {
    auto snapshot = openSnapshot(openSource(file, options.path, mode), options, earlier);
    // In this order, so that no change falls between the two copies.
    snapshot->attachment<LogStart>();
    if (earlier != nullptr) earlier->attachment<LogStart>().requireSame();
    return snapshot;
  });
}

// With a mapping, nothing tells which reads a failed page has affected. Each plain read reports its
// own failure.
CBORSEEK_COLD void stopMapping(Handle& handle) {
  const Navigator& navigator = *handle.navigator;
  handle.navigator = std::make_unique<Navigator>(
      snapshotOf(handle.file, navigator.snapshot()->options(), nullptr, FileSource::Mode::Read),
      navigator.structuralTags());
}

Navigator& requireOpen(Call& call, Handle& handle) {
  call.blameWhileAlive(handle.name);
  if (!handle.navigator) throw Error(code::kClosed, "it has been closed");
  if (handle.navigator->resolver().reader().source().mappingFailed()) [[unlikely]]
    stopMapping(handle);
  return *handle.navigator;
}

Napi::Value finishOpening(const Call& call, std::unique_ptr<Handle> handle,
                          std::shared_ptr<const Snapshot> snapshot, Napi::Array structuralTags) {
  std::vector<uint64_t> tags(structuralTags.Length());
  bool lossless = true;
  for (uint32_t i = 0; i < tags.size(); ++i)
    tags[i] = structuralTags.Get(i).As<Napi::BigInt>().Uint64Value(&lossless);
  call.set(Register::Offset, snapshot->data().begin);
  handle->decoding = call.decodeOptions();
  handle->navigator = std::make_unique<Navigator>(std::move(snapshot), std::move(tags));
  return wrap(call.env(), std::move(handle));
}

Napi::Value open(Call& call) {
  const auto request = call[1].As<Napi::Object>();
  auto handle = std::make_unique<Handle>();
  handle->name = request.Get("name").As<Napi::String>();
  call.blame(handle->name);
  const OpenOptions options{static_cast<FileKind>(Call::toInteger(request.Get("kind"))),
                            static_cast<IndexMode>(Call::toInteger(request.Get("index"))),
                            Call::toInteger(request.Get("offset")),
                            call.limits(),
                            requireSoundStripes,
                            request.Get("checked").As<Napi::Boolean>(),
                            absolutePath(handle->name),
                            call[0].IsExternal()};

  std::shared_ptr<const Snapshot> snapshot;
  if (call[0].IsNumber()) {
    handle->file = call.file(0);
    snapshot = snapshotOf(handle->file, options, nullptr);
  } else if (call[0].IsExternal()) {
    auto source = openSealed(call.object<std::shared_ptr<RangeSource>>(0), options.begin);
    if (source) snapshot = openSnapshot(std::move(source), options);
    if (!snapshot || !snapshot->itemsIndexed()) return {};
  } else {
    // Copied, since the caller could detach or resize its buffer.
    snapshot = openSnapshot(openSource(Buffer(call.bytes(0))), options);
  }
  if (options.kind == FileKind::Document) refuseJournal(*snapshot);
  return finishOpening(call, std::move(handle), std::move(snapshot),
                       request.Get("structuralTags").As<Napi::Array>());
}

Napi::Value close(Call& call) {
  auto& handle = call.object<Handle>(0);
  handle.navigator.reset();
  handle.file.reset();
  handle.shared.reset();
  handle.lookups = {};
  return {};
}

// A sealed log may have been poked all over.
void requireSameIfLive(const Snapshot& snapshot) {
  if (!snapshot.frame()) snapshot.attachment<LogStart>().requireSame();
}

Napi::Value requireSameLog(Call& call) {
  requireSameIfLive(*requireOpen(call, call.object<Handle>(0)).snapshot());
  return {};
}

Napi::Value refresh(Call& call) {
  auto& handle = call.object<Handle>(0);
  const Navigator& navigator = requireOpen(call, handle);
  if (!handle.file) return {};
  const Snapshot& earlier = *navigator.snapshot();
  if (earlier.upToDate()) {
    requireSameIfLive(earlier);
    return {};
  }
  std::shared_ptr<const Snapshot> later = snapshotOf(handle.file, earlier.options(), &earlier);
  Summaries::carryOver(navigator.snapshot(), *later);
  handle.navigator = std::make_unique<Navigator>(std::move(later), navigator.structuralTags());
  return {};
}

Napi::Value isUnlinked(Call& call) {
  const auto& handle = call.object<Handle>(0);
  return Napi::Boolean::New(call.env(), handle.file && handle.file->unlinked());
}

Napi::Value fileNumber(Call& call) {
  const auto& handle = call.object<Handle>(0);
  return Napi::BigInt::New(call.env(), handle.file ? handle.file->number() : 0);
}

Napi::Value startsIndexed(const Reading& reading) {
  return Napi::Boolean::New(reading.call.env(), reading.navigator.snapshot()->startIndexed());
}

// Not `onHandle`, whose check would throw after the task had started, and orphan its promise.
Napi::Value scan(Call& call) {
  const Reading reading(call);
  return startTask(call, 1, [snapshot = reading.navigator.snapshot()](Progress& progress) {
    progress.setTotal(snapshot->data().end);
    snapshot->items().all(&progress);
    snapshot->source().check();
    return Finish();
  });
}

// Snapshots that `share` has offered to other threads, by number.
class Offers {
 public:
  struct Offer {
    uint64_t number;
    std::string name;
    std::shared_ptr<const File> file;
    std::weak_ptr<const Snapshot> snapshot;
  };

  std::shared_ptr<const Offer> add(const Handle& handle) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(offers_, [](const auto& entry) { return entry.second.expired(); });
    auto offer = std::make_shared<const Offer>(
        Offer{++last_, handle.name, handle.file, handle.navigator->snapshot()});
    offers_.emplace(offer->number, offer);
    return offer;
  }

  std::shared_ptr<const Offer> find(uint64_t number) {
    const std::scoped_lock lock(mutex_);
    const auto entry = offers_.find(number);
    return entry == offers_.end() ? nullptr : entry->second.lock();
  }

 private:
  std::mutex mutex_;
  std::map<uint64_t, std::weak_ptr<const Offer>> offers_;
  uint64_t last_ = 0;
};

Offers& offers() {
  static Offers instance;
  return instance;
}

Napi::Value share(const Reading& reading) {
  auto offer = std::static_pointer_cast<const Offers::Offer>(reading.handle.shared);
  if (!offer || offer->snapshot.lock() != reading.navigator.snapshot())
    offer = offers().add(reading.handle);
  reading.handle.shared = offer;
  return toNumber(reading.call.env(), offer->number);
}

Napi::Value openShared(Call& call) {
  const std::shared_ptr<const Offers::Offer> offer = offers().find(call.integer(0));
  std::shared_ptr<const Snapshot> snapshot = offer ? offer->snapshot.lock() : nullptr;
  if (!snapshot) return {};
  auto handle = std::make_unique<Handle>(Handle{offer->name, offer->file, {}, nullptr, offer});
  return finishOpening(call, std::move(handle), std::move(snapshot), call[1].As<Napi::Array>());
}

const Feature kFeature([](Exports& exports) {
  exports.define<open>("open");
  exports.define<close>("close");
  exports.define<requireSameLog>("requireSameLog");
  exports.define<refresh>("refresh");
  exports.define<isUnlinked>("isUnlinked");
  exports.define<fileNumber>("fileNumber");
  exports.define<onHandle<startsIndexed>>("startsIndexed");
  exports.define<scan>("scan");
  exports.define<onHandle<share>>("share");
  exports.define<openShared>("openShared");
});

}  // namespace

Reading::Reading(Call& from)
    : call(from), handle(from.object<Handle>(0)), navigator(requireOpen(from, handle)) {}

Napi::Value Reading::decode(const Place& place) const {
  Resolver& resolver = navigator.resolver();
  navigator.passed(
      {place.offset, call.connection().tapeWriter.write(resolver, place, handle.decoding)});
  return deliverTape(call, resolver.reader());
}

void Reading::locate(Error& error) const {
  const Snapshot& snapshot = *navigator.snapshot();
  nameLostItems(error, snapshot);
  if (error.offset && !error.item && snapshot.options().kind == FileKind::Sequence)
    error.item = navigator.positionAt(*error.offset);
}

}  // namespace cborseek::binding
