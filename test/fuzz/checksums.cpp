// A log with its checkpoint or its sums, both of any bytes. The input is the checkpoint's length in
// two bytes, the checkpoint, and the log.
#include "index/stripe/packing.hpp"
#include "read/navigator.hpp"
#include "read/splitter.hpp"
#include "support.hpp"

namespace cborseek::fuzz {
namespace {

// Gives the first entry the hash that it needs to be parsed at all.
Buffer withFittedHash(ByteView stored) {
  Buffer fitted(stored);
  attempt([&] {
    const MemorySource source(stored);
    Reader in(source);
    const std::optional<Span> entry = byteStringAt(in, kCheckpointMagic.size());
    if (!entry || entry->size() < sizeof(uint64_t)) return;
    Buffer body(stored.subspan(entry->begin, entry->size() - sizeof(uint64_t)));
    appendOwnHash(body);
    std::ranges::copy(body.view(), fitted.data() + entry->begin);
  });
  return fitted;
}

// A window never holds a byte of a page that fails, and always the byte that was asked for.
void readChecked(const Source& log, const Checksums& sums) {
  const CheckedSource checked(log, sums);
  Reader raw(log);
  for (uint64_t at = 0; at < log.size(); at += 1777) {
    attempt([&] {
      const Window window =
          at % 2 == 0 ? checked.window({at, at + 1}) : checked.stableWindow({at, at + 1}, at);
      const uint64_t end = window.begin + window.bytes.size();
      require(window.begin <= at && at < end);
      for (uint64_t byte = std::max(window.begin, sums.data().begin);
           byte < std::min(end, sums.data().end); byte += 1000)
        require(sums.judge(sums.unitAt(byte), raw) == Health::Sound);
    });
  }
}

void readCheckpoint(ByteView stored, ByteView bytes) {
  const MemorySource log(bytes);
  const auto checkpoint =
      Checkpoint::read(std::make_shared<MemorySource>(withFittedHash(stored)), log);
  if (!checkpoint) return;
  const Positions items = checkpoint->positions().view();
  require(items.count == 0 || items.anchors[(items.count - 1) / items.stride] < checkpoint->end());
  for (const auto& [name, entry] : checkpoint->extensions()) checkpoint->loadExtension(name);
  readChecked(log, PageSums(checkpoint, nullptr));
}

void readSealed(ByteView bytes) {
  const Snapshot log(
      Catalogue::load(std::make_shared<MemorySource>(bytes), {.limits = kSmallLimits}));
  if (const PageSums* sums = log.pageSums()) {
    readChecked(log.content(), *sums);
    sums->wholePages();
  }
  log.items().all();
}

void readPiped(ByteView bytes, size_t chunkSize) {
  Splitter splitter(kSmallLimits);
  splitter.watchForHoles();
  const auto drain = [&] {
    while (splitter.next()) {
    }
  };
  for (size_t at = 0; at < bytes.size(); at += chunkSize) {
    splitter.push(bytes.subspan(at, std::min(chunkSize, bytes.size() - at)));
    drain();
  }
  splitter.close();
  drain();
}

}  // namespace
}  // namespace cborseek::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace cborseek;
  if (size < 2) return 0;
  const ByteView rest(data + 2, size - 2);
  const size_t split = std::min<size_t>(load<uint16_t>(data), rest.size());
  fuzz::attempt([&] { fuzz::readCheckpoint(rest.first(split), rest.subspan(split)); });
  fuzz::attempt([&] { fuzz::readSealed(rest.subspan(split)); });
  fuzz::attempt([&] { fuzz::readPiped(rest.subspan(split), 20 + size % 1000); });
  return 0;
}
