// Pokes, patches and journals.
#include "binding/index.hpp"
#include "binding/task.hpp"
#include "read/open_source.hpp"
#include "storage/file_source.hpp"
#include "storage/os/huge_pages.hpp"
#include "storage/zstd/frames.hpp"
#include "tools/edit/flatten.hpp"
#include "tools/edit/journal.hpp"
#include "tools/edit/poke.hpp"
#include "tools/edit/rewrite.hpp"
#include "tools/edit/sparse_writer.hpp"

namespace cborseek::binding {
namespace {

// Reads a `Native.EditRequest`.
EditOptions toEditOptions(Call& call, size_t argument) {
  const auto request = call[argument].As<Napi::Object>();
  call.blame(request.Get("name").As<Napi::String>());
  const bool shorterFirst = request.Get("shorterKeysFirst").As<Napi::Boolean>();
  return {{.kind = static_cast<FileKind>(Call::toInteger(request.Get("kind"))),
           .begin = Call::toInteger(request.Get("offset")),
           .limits = call.limits(),
           .path = absolutePath(std::string(call.blamed()))},
          shorterFirst ? KeySort::ShorterFirst : KeySort::Bytewise};
}

// Bytes are borrowed, and so serve only until the call returns.
std::shared_ptr<const Source> editedSource(const Call& call) {
  if (call[0].IsNumber()) return std::make_shared<FileSource>(call.file(0));
  return std::make_shared<MemorySource>(call.bytes(0));
}

Finish rewriteInto(const File& output, Rewrite& rewrite) {
  SparseWriter writer(output);
  rewrite.write([&](ByteView bytes) { writer.write(bytes); });
  writer.finish();
  return {};
}

Napi::Value findPoke(Call& call) {
  const EditOptions options = toEditOptions(call, 1);
  const std::shared_ptr<const Source> source = editedSource(call);
  const std::vector<Poke> writes =
      whileWhole(*source, [&] { return planPoke(source, options, call.bytes(2), call.bytes(3)); });
  Napi::Array list = Napi::Array::New(call.env());
  for (const Poke& poke : writes) {
    Napi::Object write = Napi::Object::New(call.env());
    write.Set("offset", toNumber(call.env(), poke.offset));
    write.Set("bytes", toArrayBuffer(call.env(), poke.bytes.view()));
    write.Set("syncs", poke.syncs);
    list.Set(list.Length(), write);
  }
  return list;
}

Napi::Value patchBytes(Call& call) {
  const EditOptions options = toEditOptions(call, 1);
  const std::shared_ptr<const Source> source = editedSource(call);
  zstd::refuseCompressed(*source, "patched in memory");
  const std::unique_ptr<Draft> draft = patchedDraft(source, options, call.bytes(2));
  Rewrite rewrite(*draft, draft->file().data().end, recipeOf(draft->file()));
  const std::optional<uint64_t> size = rewrite.size();
  Buffer packed;
  if (!size) rewrite.write([&](ByteView bytes) { packed.append(bytes); });

  // Node 20 cannot make a larger buffer.
  constexpr uint64_t kLargestBuffer = uint64_t{1} << 32;
  if (size.value_or(packed.size()) > kLargestBuffer)
    throw Error(code::kLimit, "the result is over 4 GiB; `patchFile` has no such limit");

  Napi::Uint8Array result = allocate(call.env(), size.value_or(packed.size()));
  uint8_t* to = result.Data();
  preferHugePages({to, result.ByteLength()});
  const auto append = [&](ByteView bytes) { to = std::ranges::copy(bytes, to).out; };
  if (size) rewrite.write(append);
  else append(packed.view());
  return result;
}

Napi::Value isCompressedFile(Call& call) {
  const FileSource stored(call.file(0));
  return Napi::Boolean::New(call.env(), zstd::isCompressed(stored));
}

Napi::Value patchInto(Call& call) {
  EditOptions options = toEditOptions(call, 1);
  // The old file will be gone, so a wrong anchor must not aim an edit at other bytes.
  options.index = IndexMode::Verify;
  return startTask(call, 4,
                   [input = call.file(0), options, patch = Buffer(call.bytes(2)),
                    output = call.file(3)](Progress& progress) {
                     const std::shared_ptr<const Source> source = openSource(input);
                     return whileWhole(*source, [&] {
                       const auto draft = patchedDraft(source, options, patch.view());
                       const Snapshot& file = draft->file();
                       Rewrite rewrite(*draft, file.data().end, recipeOf(file), &progress);
                       return rewriteInto(*output, rewrite);
                     });
                   });
}

// A `Native.Journal`. The facade never uses one that it has closed.
struct JournalHandle {
  std::string name;
  std::unique_ptr<Journal> journal;
};

Draft& draftOf(Call& call) {
  const auto& handle = call.object<JournalHandle>(0);
  call.blameWhileAlive(handle.name);
  if (!handle.journal) throw Error(code::kClosed, "it has been closed");
  return handle.journal->draft();
}

Napi::Value foldJournal(Call& call) {
  const EditOptions options = toEditOptions(call, 1);
  const std::shared_ptr<const Source> source = editedSource(call);
  auto journal = whileWhole(*source, [&] { return std::make_unique<Journal>(source, options); });
  const Snapshot& file = journal->draft().file();

  Napi::Object result = Napi::Object::New(call.env());
  result.Set("patches", toNumber(call.env(), journal->patches()));
  result.Set("end", toNumber(call.env(), journal->end()));
  result.Set("sealed", file.frame().has_value() && journal->end() == file.data().end);
  result.Set("native", wrap(call.env(), std::make_unique<JournalHandle>(JournalHandle{
                                            std::string(call.blamed()), std::move(journal)})));
  return result;
}

Napi::Value applyToJournal(Call& call) {
  Draft& draft = draftOf(call);
  BytesResolver patch(call.bytes(1), {.maxDepth = kDepthCeiling});
  return whileWhole(draft.file().source(), [&] {
    draft.apply(*patch, {});
    return Napi::Value();
  });
}

Napi::Value revertJournal(Call& call) {
  draftOf(call).revert();
  return {};
}

Napi::Value readJournal(Call& call) {
  const Draft& draft = draftOf(call);
  return whileWhole(draft.file().source(), [&]() -> Napi::Value {
    const std::optional<Piece> piece = draft.find(call.bytes(1));
    if (!piece) return {};
    Buffer value;
    flatten(*piece, draft.limits(), value);
    return toArrayBuffer(call.env(), value.view());
  });
}

Napi::Value closeJournal(Call& call) {
  call.object<JournalHandle>(0).journal.reset();
  return {};
}

Napi::Value compactInto(Call& call) {
  const EditOptions options = toEditOptions(call, 1);
  return startTask(call, 4,
                   [source = editedSource(call), options, output = call.file(2),
                    recipe = toRecipe(call[3])](Progress& progress) {
                     return whileWhole(*source, [&] {
                       Journal journal(source, options);
                       Rewrite rewrite(journal.draft(), journal.documentEnd(), recipe, &progress);
                       return rewriteInto(*output, rewrite);
                     });
                   });
}

const Feature kFeature([](Exports& exports) {
  exports.define<findPoke>("findPoke");
  exports.define<patchBytes>("patchBytes");
  exports.define<isCompressedFile>("isCompressed");
  exports.define<patchInto>("patchInto");
  exports.define<foldJournal>("foldJournal");
  exports.define<applyToJournal>("applyToJournal");
  exports.define<revertJournal>("revertJournal");
  exports.define<readJournal>("readJournal");
  exports.define<closeJournal>("closeJournal");
  exports.define<compactInto>("compactInto");
});

}  // namespace
}  // namespace cborseek::binding
