// Any bytes, verified and recovered. What recovery writes must verify, and recover to itself.
#include <cstdlib>

#include "support.hpp"
#include "tools/repair/recover.hpp"
#include "tools/repair/verify.hpp"

using namespace cborseek;

namespace {

// A few compressed bytes can stand for gigabytes, which would only be slow.
constexpr uint64_t kMostRecovered = uint64_t{1} << 20;

repair::Verdict verified(ByteView bytes, FileKind kind) {
  Progress progress;
  return repair::verify(std::make_shared<MemorySource>(bytes), {.kind = kind}, UINT32_MAX,
                        progress);
}

repair::Recovery recovered(ByteView bytes, bool salvage, Buffer& out) {
  Progress progress;
  repair::RecoverOptions options;
  options.salvage = salvage;
  return repair::recover(
      std::make_shared<MemorySource>(bytes), options, [&](ByteView piece) { out.append(piece); },
      progress);
}

void require(bool holds) {
  if (!holds) std::abort();
}

void checkRecovery(ByteView bytes, bool salvage, bool sound) {
  Buffer once;
  const repair::Recovery first = recovered(bytes, salvage, once);
  require(!sound || first.uncertain.empty());
  const repair::Verdict verdict = verified(once.view(), FileKind::Sequence);
  // Equal keys are reported, but are no damage.
  for (const Error& problem : verdict.problems) require(problem.code == code::kDuplicateKey);
  require(verdict.items == first.items);
  Buffer twice;
  recovered(once.view(), salvage, twice);
  require(asText(once.view()) == asText(twice.view()));
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const ByteView bytes(data, size);
  uint64_t content = 0;
  fuzz::attempt([&] { content = openSource(Buffer(bytes))->size(); });
  if (content > kMostRecovered) return 0;

  bool sound = false;
  if (!fuzz::attempt([&] { sound = verified(bytes, FileKind::Sequence).problemCount == 0; }))
    return 0;
  verified(bytes, FileKind::Document);
  checkRecovery(bytes, false, sound);
  checkRecovery(bytes, true, sound);
  return 0;
}
