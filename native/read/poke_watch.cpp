#include "read/poke_watch.hpp"

#include <chrono>
#include <system_error>
#include <thread>

#include "base/xxh3.hpp"

namespace cborseek {
namespace {

// No state of a file has this stamp: it is not at rest, and those of a poke are odd.
constexpr Stamp kNoState = 2;

static_assert(sizeof(PendingPoke::digests) == sizeof(Stamp));

}  // namespace

PokeWatch::PokeWatch(const File& file, const PageSums& sums, const StoredSums& stored)
    : file_(file), sums_(sums), digestsAt_(stored.pokeOffset() + offsetof(PendingPoke, digests)) {
  if (isAtRest(readDigests())) return;
  if (const std::optional<State> state = inspect(); state && state->torn)
    tornAtOpen_ = state->stamp;
}

bool PokeWatch::isBlind() const {
  return frameGone_.load(std::memory_order_relaxed) ||
         (mapped_.load(std::memory_order_acquire) != nullptr && mapping_->fault() != Fault::None);
}

Stamp PokeWatch::readDigests() const {
  // A mapping costs about as much as this many reads, so a file that is hardly read gets none.
  constexpr uint64_t kReadsBeforeMapping = 16;
  if (unmappedReads_.fetch_add(1, std::memory_order_relaxed) == kReadsBeforeMapping) mapDigests();
  std::array<uint8_t, sizeof(Stamp)> bytes{};
  try {
    file_.read(digestsAt_, bytes);
  } catch (const std::system_error&) {
    // `inspect` meets the failure again, where it may be thrown.
    return kNoState;
  }
  return load<Stamp>(bytes.data());
}

void PokeWatch::mapDigests() const {
  try {
    mapping_ =
        Mapping::of(file_, {digestsAt_, digestsAt_ + sizeof(Stamp)}, Mapping::Mode::ReadOnly);
  } catch (const std::runtime_error&) {
    // The process has no room for another mapping, and plain reads serve too.
    return;
  }
  if (mapping_) mapped_.store(mapping_->bytes().data(), std::memory_order_release);
}

// During a poke, the stamp covers what its pages hold. It is empty once the watch can no longer see
// pokes.
std::optional<PokeWatch::State> PokeWatch::inspect() const {
  if (isBlind()) return {};
  const std::optional<PendingPoke> note = sums_.currentNote();
  if (!note) {
    frameGone_.store(true, std::memory_order_relaxed);
    return {};
  }
  const auto digests = std::bit_cast<Stamp>(note->digests);
  if (isAtRest(digests)) return State{digests};
  const std::vector<PageSum> actual = sums_.actualSums(note->pagesAmong(sums_.units()));
  return State{xxh3(bytesOfSums(actual), digests) | 1U, !actual.empty() && !note->allows(actual)};
}

// Equal pokes have equal notes, so a stamp from between pokes is the better one.
void PokeWatch::awaitRest() const {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::microseconds kPause(20);
  constexpr std::chrono::milliseconds kPatienceWithOne(20);
  constexpr std::chrono::milliseconds kPatience(200);
  const Clock::time_point start = Clock::now();
  Clock::time_point noted = start;
  for (Stamp last = loadDigests(); !isAtRest(last) && last != stalled_.load();) {
    std::this_thread::sleep_for(kPause);
    const Clock::time_point now = Clock::now();
    if (const Stamp digests = loadDigests(); std::exchange(last, digests) != digests) noted = now;
    else if (now - noted > kPatienceWithOne) stalled_.store(last);
    if (now - start > kPatience) return;
  }
}

Stamp PokeWatch::stampDuringPoke() const {
  try {
    if (isBlind()) return kNoState;
    // What looks like a note may be records, which an append has put in the frame's place.
    if (!sums_.currentNote()) frameGone_.store(true, std::memory_order_relaxed);
    else awaitRest();
    if (const Stamp digests = loadDigests(); isAtRest(digests)) {
      stalled_.store(0);
      return digests;
    }
    const std::optional<State> state = inspect();
    return state && (!state->torn || state->stamp == tornAtOpen_) ? state->stamp : kNoState;
  } catch (const std::runtime_error&) {
    // The check after the read meets the failure again.
    return kNoState;
  }
}

void PokeWatch::requireSameState(Stamp stamp) const {
  if (const std::optional<State> state = inspect(); state && state->stamp != stamp)
    throw PokedMeanwhile();
}

}  // namespace cborseek
