// Patches, pokes and journals. The input is a patch, the steps and the value of a poke, and a file.
#include <cstdlib>

#include "cbor/resolve/transcoder.hpp"
#include "cbor/wire/skipper.hpp"
#include "read/opening.hpp"
#include "support.hpp"
#include "tools/edit/equality.hpp"
#include "tools/edit/flatten.hpp"
#include "tools/edit/journal.hpp"
#include "tools/edit/poke.hpp"
#include "tools/edit/rewrite.hpp"

namespace cborseek::fuzz {
namespace {

ByteView takeItem(ByteView& input) {
  const MemorySource source(input);
  Reader in(source);
  const ByteView item = input.first(skip(in, 0));
  input = input.subspan(item.size());
  return item;
}

Buffer standingAlone(ByteView item) {
  BytesResolver resolver(item, kSmallLimits);
  Buffer copy;
  transcode(*resolver, {}, copy);
  return copy;
}

// Spliced bytes must hold the value that the draft describes, under an index that is right.
void compare(const Draft& draft, ByteView result, const EditOptions& options) {
  Buffer expected;
  if (!attempt([&] { flatten(draft.root(), kSmallLimits, expected); })) return;
  const auto file = openSnapshot(std::make_shared<MemorySource>(result), options);
  if (file->refusal()) std::abort();
  const Draft reread(file, FileKind::Document, options.preferredSort);
  Buffer actual;
  flatten(reread.root(), kSmallLimits, actual);
  if (!sameValue(actual.view(), expected.view(), kSmallLimits)) std::abort();
}

void applyPatch(ByteView bytes, ByteView patch, const EditOptions& options) {
  const auto draft = patchedDraft(std::make_shared<MemorySource>(bytes), options, patch);
  Rewrite rewrite(*draft, draft->file().data().end, recipeOf(draft->file()));
  Buffer result;
  rewrite.write([&](ByteView piece) { result.append(piece); });
  if (rewrite.size().value_or(result.size()) != result.size()) std::abort();
  if (options.index == IndexMode::Verify && !draft->isLog())
    compare(*draft, result.view(), options);
}

void applyPoke(ByteView bytes, ByteView path, ByteView value, FileKind kind) {
  // The facade sends a sequence of scalars, where the input has an array of them.
  const Buffer steps = standingAlone(path);
  if (steps.size() < 2 || steps.data()[0] >> 3 != initialByte(Kind::Array, 0) >> 3) return;
  for (const Poke& poke :
       planPoke(std::make_shared<MemorySource>(bytes), {kind, {}, 0, kSmallLimits},
                steps.view().subspan(1), standingAlone(value).view())) {
    if (poke.offset + poke.bytes.size() > bytes.size()) std::abort();
  }
}

void foldJournal(ByteView bytes, ByteView patch) {
  Journal journal(std::make_shared<MemorySource>(bytes), {{.limits = kSmallLimits}});
  const auto value = [&] {
    Buffer encoded;
    flatten(journal.draft().root(), kSmallLimits, encoded);
    return encoded;
  };
  const Buffer before = value();
  BytesResolver operations(patch, kSmallLimits);
  if (attempt([&] { journal.draft().apply(*operations, {}); })) journal.draft().revert();
  if (!sameValue(value().view(), before.view(), kSmallLimits)) std::abort();
}

void edit(ByteView input) {
  const ByteView patch = takeItem(input);
  const ByteView path = takeItem(input);
  const ByteView value = takeItem(input);
  for (const FileKind kind : {FileKind::Sequence, FileKind::Document}) {
    for (const IndexMode index : {IndexMode::Trust, IndexMode::Verify})
      attempt([&] { applyPatch(input, patch, {{kind, index, 0, kSmallLimits}}); });
    attempt([&] { applyPoke(input, path, value, kind); });
  }
  foldJournal(input, patch);
}

}  // namespace
}  // namespace cborseek::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  cborseek::fuzz::attempt([&] { cborseek::fuzz::edit({data, size}); });
  return 0;
}
