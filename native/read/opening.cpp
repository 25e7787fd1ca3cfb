#include "read/opening.hpp"

#include "index/check.hpp"

namespace cborseek {
namespace {

void checkIndex(const Snapshot& file, const Frame& frame) {
  const Span bytes = file.data();
  if (&file.source() != &file.content()) {
    const StableSource checked(file.source(), StableSource::kScan);
    Reader(checked).stream(bytes, [](ByteView /*passed*/) {});
  }
  const StableSource stable(file.content(), StableSource::kScan);
  Reader data(stable, bytes.end);
  checkNodes(data, file.nodes(), bytes.begin);
  if (file.itemsIndexed()) checkItems(data, file.items().all().positions.view(), bytes);

  Definitions found{Dictionary(bytes.begin)};
  if (file.statedDictionary()) found.dictionary().scanTo(data, bytes.end);
  checkDefinitions(file, frame, data, found);
  if (const auto verifyExtensions = file.options().verifyExtensions) verifyExtensions(file);
}

// A checkpoint is not worth checking, since that takes as long as the scan which it spares.
std::shared_ptr<const Snapshot> openVerified(const std::shared_ptr<const Source>& content,
                                             OpenOptions options, const Snapshot* earlier) {
  options.refusesJoins = true;
  Catalogue stated = Catalogue::loadWhole(content, options);
  std::optional<Error> refusal = stated.refusal();
  if (const std::optional<Frame> frame = stated.frame(); frame && stated.indexed()) {
    auto snapshot = std::make_shared<const Snapshot>(std::move(stated), earlier);
    try {
      checkIndex(*snapshot, *frame);
      return snapshot;
    } catch (const Error& error) {
      if (error.code == code::kFileChanged) throw;
      refusal = error;
    }
  }
  return std::make_shared<const Snapshot>(
      Catalogue::withoutIndex(content, options, earlier, refusal), earlier);
}

}  // namespace

std::shared_ptr<const Snapshot> openSnapshot(std::shared_ptr<const Source> content,
                                             const OpenOptions& options, const Snapshot* earlier) {
  if (options.index == IndexMode::Verify) return openVerified(content, options, earlier);
  return std::make_shared<const Snapshot>(
      options.index == IndexMode::Ignore
          ? Catalogue::withoutIndex(std::move(content), options, earlier)
          : Catalogue::load(std::move(content), options, earlier),
      earlier);
}

void checkDefinitions(const Catalogue& file, const Frame& frame, Reader& data, Definitions& found) {
  const std::optional<Buffer> packed = file.statedDictionary();
  if (packed &&
      asText(found.dictionary().pack().value_or(Buffer()).view()) != asText(packed->view()))
    throw Error(code::kBadIndex, "the index's dictionary differs from the definitions in the data");

  Reader in(data.source());
  const std::optional<std::vector<StringPointer>> pointers = readPointerTable(in, frame);
  const std::optional<Buffer> keySets = file.loadExtension(kShapedMapsExtension);
  if (!pointers && !keySets) return;
  const std::shared_ptr<const References> scanned = found.references(data, file.data().begin, true);
  if (pointers && (scanned->pointerTable() == nullptr || *scanned->pointerTable() != *pointers))
    throw Error(code::kBadIndex, "the index's string pointers differ from the strings in the data");
  if (keySets && scanned->keySets() != unpackKeySets(keySets->view(), frame.origin))
    throw Error(code::kBadIndex, "the index's key sets differ from the shaped maps in the data");
}

}  // namespace cborseek
