// What uses vector instructions, against the plain way: layouts, the sieve and the tape's text.
#include "base/sieve.hpp"
#include "cbor/value/fields.hpp"
#include "cbor/wire/utf8.hpp"
#include "read/tape/tape.hpp"
#include "support.hpp"

namespace cborseek::fuzz {
namespace {

// The offsets that a path leads to, or nothing for an error.
std::optional<std::vector<uint64_t>> offsetsOf(FieldReader& fields, size_t field) {
  std::vector<uint64_t> offsets;
  const bool found = attempt([&] {
    for (const Place& place : fields.find(field).places) offsets.push_back(place.offset);
  });
  return found ? std::optional(offsets) : std::nullopt;
}

void compareLayouts(ByteView bytes) {
  FieldSet paths;
  for (const char* path : {"a", "b.c", "b.d", "/b/c", "b.0.c", "n", "1", "", "$time", "$level",
                           "$message", "$level:a"})
    paths.add(path);
  BytesResolver resolver(bytes, kSmallLimits);
  FieldReader byKeys(paths);
  FieldReader byLayout(paths);
  Layouts layouts(0);

  const auto compare = [&](uint64_t at, const Layouts::Fit& fit) {
    Skipper skipper(at);
    bool whole = false;
    attempt([&] { whole = skipper.advance(resolver->reader()); });
    require(whole && skipper.offset() == at + fit.size && (fit.mayHaveTags || !skipper.sawTag()));
    resolver->enter(at);
    if (!attempt([&] { byKeys.look(*resolver, {at}); })) return;
    byLayout.adopt(*resolver, at, layouts, fit);
    for (size_t field = 0; field < paths.size(); ++field)
      require(offsetsOf(byKeys, field) == offsetsOf(byLayout, field));
  };
  // Later passes meet what the first has learnt.
  for (int pass = 0; pass < 3; ++pass) {
    attempt([&] {
      for (uint64_t at = 0; at < bytes.size();) {
        const std::span<const Layouts::Fit> run = layouts.fit(bytes.subspan(at), 5);
        for (const Layouts::Fit& fit : run) compare(std::exchange(at, at + fit.size), fit);
        if (run.empty()) at = skip(resolver->reader(), at);
      }
    });
  }
}

void compareSieve(ByteView bytes, size_t length) {
  const size_t count = bytes.size() - Sieve::kLongestNeedle;
  const std::string_view needle = asText(bytes.subspan(count / 2, length));
  std::vector<uint32_t> hits;
  Sieve(needle, Sieve::histogramOf(bytes)).find(bytes.data(), count, hits);
  std::vector<uint32_t> expected;
  for (size_t at = 0; (at = asText(bytes).find(needle, at)) < count; ++at)
    expected.push_back(static_cast<uint32_t>(at));
  require(hits == expected);
}

void compareText(ByteView bytes) {
  Tape tape;
  for (size_t at = 0; at + kLongestMask <= bytes.size(); at += 7) {
    const ByteView text = bytes.subspan(at, at % (kLongestMask + 1));
    tape.clear();
    const bool copied = tape.shortAsciiText<kLongestMask>(text.data(), text.size()) != 0;
    require(copied == utf8::isAscii(text) && (!copied || asText(tape.narrow()) == asText(text)));
  }
}

}  // namespace
}  // namespace cborseek::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace cborseek;
  fuzz::compareLayouts({data, size});
  fuzz::compareText({data, size});
  if (size < 2 * Sieve::kLongestNeedle) return 0;
  for (const size_t length : {size_t{1}, size_t{2}, 1 + size % Sieve::kLongestNeedle})
    fuzz::compareSieve({data, size}, length);
  return 0;
}
