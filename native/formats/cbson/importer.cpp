#include "formats/cbson/importer.hpp"

namespace cborseek::cbson {

void Importer::push(Codec& codec, ByteView chunk) {
  pending_.append(chunk);
  const MemorySource source(pending_.view(), offset_);
  Reader in(source);
  uint64_t at = offset_;
  try {
    for (; hasWholeDocument(in, at); ++position_) {
      const Element document = rootAt(in, at);
      convert(codec, in, document);
      at = document.span.end;
    }
  } catch (Error& error) {
    if (error.offset) error.item = position_;
    throw;
  }
  if (at != offset_) pending_ = Buffer(pending_.view().subspan(at - offset_));
  offset_ = at;
}

void Importer::end(bool cut) {
  if (pending_.empty()) return;
  const MemorySource source(pending_.view(), offset_);
  Reader in(source);
  try {
    rootAt(in, offset_);
  } catch (Error& error) {
    error.item = position_;
    if (!cut && !skipInvalid_) throw;
    skip(error);
  }
}

bool Importer::hasWholeDocument(Reader& in, uint64_t offset) const {
  // The shortest document is a size and a terminator.
  if (!in.contains(offset, kSizeBytes + 1)) return false;
  if (offset == 0) refuseOtherFormats(in);
  const uint64_t size = sizeOf(in, Type::Document, offset);
  requireWithin(conversion_.limits, {offset, offset + size});
  return in.contains(offset, size);
}

void Importer::convert(Codec& codec, Reader& in, const Element& document) {
  const size_t start = items_.size();
  try {
    codec.toCbor(in, document, conversion_, items_);
    ++ready_;
  } catch (const Error& error) {
    items_.truncate(start);
    if (!skipInvalid_) throw;
    skip(error);
  }
}

void Importer::skip(const Error& error) {
  constexpr size_t kMostProblems = 10;
  if (++skipped_ > kMostProblems) return;
  problems_.push_back(std::string(error.what()) + " (item " + std::to_string(position_) +
                      ", byte " + std::to_string(error.offset.value_or(offset_)) + ")");
}

}  // namespace cborseek::cbson
