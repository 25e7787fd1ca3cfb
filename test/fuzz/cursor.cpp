// The frame's parsers, the index builder and navigation, on a whole file.
#include "cbor/resolve/children.hpp"
#include "plain.hpp"
#include "read/follow.hpp"
#include "read/opening.hpp"
#include "support.hpp"
#include "write/recipe.hpp"

namespace cborseek::fuzz {
namespace {

// Reaches the first few children by look-up as well as by walking.
void explore(Navigator& navigator, Place place, unsigned depth) {
  navigator.end(place);
  const Value value = navigator.open(place);
  if (!value.isContainer() || depth == 0) return;
  const uint64_t length = navigator.length(value);
  if (value.kind == Kind::Array && length != 0) navigator.element(value, length - 1);

  Children entries(navigator.resolver(), value);
  for (; entries.next() && entries.position() < 4; entries.skipValue()) {
    const Buffer key(value.kind == Kind::Map ? entries.key().encoded() : ByteView());
    const std::optional<Place> child = value.kind == Kind::Map
                                           ? navigator.member(value, Key(key.view()))
                                           : navigator.element(value, entries.position());
    if (child) attempt([&] { explore(navigator, *child, depth - 1); });
  }
}

// Each look-up must find what a decode of the whole value has there.
void compare(Navigator& navigator, Place place, const Plain& expected, unsigned depth) {
  require(decodePlain(navigator.resolver(), place).encoded == expected.encoded);
  if (depth == 0 || (expected.kind != Kind::Array && expected.kind != Kind::Map)) return;
  const size_t width = expected.kind == Kind::Map ? 2 : 1;
  const size_t count = expected.children.size() / width;
  require(navigator.length(navigator.open(place)) == count);
  for (const size_t n : {count - 1, count / 2, size_t{0}}) {
    if (n >= count) continue;
    const Plain& entry = expected.children[n * width];
    if (width == 2 && entry.kind != Kind::Text) continue;
    Buffer key;
    if (width == 2) appendText(key, entry.content);
    else appendHead(key, Kind::Unsigned, n);
    const std::optional<Place> child = step(navigator, place, Key(key.view()));
    require(child.has_value());
    if (child)
      compare(navigator, *child, width == 2 ? *expected.member(entry.content) : entry, depth - 1);
  }
}

// Only an index that has been verified is bound to tell the truth.
void exploreItem(Navigator& navigator, uint64_t item) {
  navigator.enter(item);
  if (navigator.snapshot()->options().index == IndexMode::Verify)
    attempt([&] { compare(navigator, {item}, decodePlain(navigator.resolver(), {item}), 3); });
  attempt([&] { explore(navigator, {item}, 3); });
  attempt([&] { follow(navigator, {item}, Path("rows.70.name")); });
  attempt([&] { follow(navigator, {item}, Path("/byName/k170")); });
}

void exploreFile(ByteView bytes, FileKind kind, IndexMode index) {
  const auto snapshot = openSnapshot(std::make_shared<MemorySource>(bytes),
                                     OpenOptions{kind, index, 0, kSmallLimits});
  Navigator navigator(snapshot);
  if (kind == FileKind::Document) return exploreItem(navigator, 0);
  const uint64_t count = snapshot->items().count();
  for (const uint64_t position : {count - 1, count / 2, uint64_t{0}, uint64_t{1}})
    if (const std::optional<uint64_t> item = navigator.item(position))
      exploreItem(navigator, *item);
}

void reindex(ByteView bytes, FileKind kind) {
  const MemorySource source(bytes);
  Reader in(source);
  Recipe recipe;
  recipe.index = {kind, 3, 2, 0};
  const std::unique_ptr<IndexBuilder> builder = startBuilder(recipe, 0);
  builder->addAll(in, {.unsealed = true, .refuseFrames = true});
  builder->frame();
}

}  // namespace
}  // namespace cborseek::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace cborseek;
  for (const FileKind kind : {FileKind::Sequence, FileKind::Document}) {
    for (const IndexMode index : {IndexMode::Trust, IndexMode::Verify})
      fuzz::attempt([&] { fuzz::exploreFile({data, size}, kind, index); });
    fuzz::attempt([&] { fuzz::reindex({data, size}, kind); });
  }
  return 0;
}
