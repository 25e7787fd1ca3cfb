#include "tools/repair/key_checker.hpp"

#include "cbor/wire/skipper.hpp"

namespace cborseek::repair {

void KeyChecker::check(Resolver& resolver, Span items, std::optional<uint64_t> first) {
  Reader& in = resolver.reader();
  for (uint64_t at = items.begin, count = 0; at < items.end; ++count) {
    const std::optional<uint64_t> position = first ? std::optional(*first + count) : first;
    const auto run =
        layouts_.awake() ? layouts_.fit(in.atLeast(at, 1), 1) : std::span<const Layouts::Fit>();
    if (run.empty()) {
      checkItem(resolver, at, position);
      at = skip(in, at);
      continue;
    }
    const Layouts::Fit& fit = run[0];
    if (fit.layout >= sound_.size()) sound_.resize(fit.layout + size_t{1});
    const bool known = sound_[fit.layout] == layouts_.generation() && !fit.mayHideMaps;
    if (!known && checkItem(resolver, at, position)) sound_[fit.layout] = layouts_.generation();
    at += fit.size;
  }
}

bool KeyChecker::checkItem(Resolver& resolver, uint64_t item, std::optional<uint64_t> position) {
  constexpr size_t kShownBytes = 64;
  bool sound = true;
  resolver.enter(item);
  try {
    findEqualKeys(resolver, {item}, [&](Key key, uint64_t offset) {
      if (!std::exchange(sound, false)) return;
      const std::string name =
          key.isNamed() ? "the key `" + std::string(key.name().substr(0, kShownBytes)) + "`"
                        : "a key";
      Error error(
          code::kDuplicateKey,
          "a map has " + name +
              " twice, and readers take the first; `cborseek import --from cbor` keeps the last",
          offset);
      error.item = position;
      report_(error);
    });
  } catch (const Error& error) {
    // What is past a reader's limits is no problem of the file's.
    if (error.code != code::kLimit) throw;
    return false;
  }
  return sound;
}

}  // namespace cborseek::repair
