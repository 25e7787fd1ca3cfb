#include "formats/cbson/elements.hpp"

namespace cborseek::cbson {
namespace {

constexpr int32_t kEmptyDocumentBytes = 5;
constexpr uint8_t kTableMarker = 0xcb;
// The document's size, the marker, the number of slots and the first id come before the slots.
constexpr uint64_t kSlotsOffset = 8;
constexpr uint16_t kEmptySlot = 0xffff;

uint64_t storedLength(Reader& in, uint64_t offset, int32_t least) {
  const auto length = read<int32_t>(in, offset);
  if (length < least) fail(code::kMalformed, "a stored length is too small for its type", offset);
  return static_cast<uint64_t>(length);
}

[[noreturn]] void failType(Type type, uint64_t offset) {
  const auto stored = static_cast<uint8_t>(type);
  if (stored == 0) fail(code::kMalformed, "a document ends before its size says", offset);
  const bool inBson =
      stored < static_cast<uint8_t>(Type::Decimal) || stored == 0x7f || stored == 0xff;
  throw Error(inBson ? code::kUnsupported : code::kMalformed,
              "type " + std::to_string(stored) + " is not one of the twelve that C-BSON has",
              offset);
}

void requireTerminator(Reader& in, Span container) {
  if (in.byte(container.end - 1) != 0)
    fail(code::kMalformed, "a document does not end where its size says", container.begin);
}

[[noreturn]] void failOverrun(uint64_t offset) {
  fail(code::kMalformed, "a value runs past the end of its document", offset);
}

bool startsWithLength(Type type) { return type >= Type::String && type <= Type::Binary; }

}  // namespace

uint64_t sizeOf(Reader& in, Type type, uint64_t offset) {
  switch (type) {
    case Type::Null: return 0;
    case Type::Boolean: return 1;
    case Type::Int32: return 4;
    case Type::Double:
    case Type::Date:
    case Type::Int64: return 8;
    case Type::ObjectId: return 12;
    case Type::Decimal: return 16;
    case Type::String: return kSizeBytes + storedLength(in, offset, 1);
    case Type::Binary: return kSizeBytes + 1 + storedLength(in, offset, 0);
    case Type::Document:
    case Type::Array: return storedLength(in, offset, kEmptyDocumentBytes);
  }
  failType(type, offset - kHeaderBytes);
}

Element rootAt(Reader& in, uint64_t offset) {
  if (offset == 0) refuseOtherFormats(in);
  if (!in.contains(offset, kSizeBytes))
    fail(code::kTruncated, "the data ends before the size of a document", offset);
  const Span span{offset, offset + sizeOf(in, Type::Document, offset)};
  if (span.end > in.end()) {
    throw Error(code::kTruncated,
                "the data ends after " + std::to_string(in.end() - offset) + " of a document's " +
                    std::to_string(span.size()) + " bytes",
                offset);
  }
  requireTerminator(in, span);
  return {Type::Document, 0, span};
}

void refuseOtherFormats(Reader& in) {
  if (!in.contains(0, kSizeBytes + 1)) return;
  std::string_view start = asText(in.read(0, kSizeBytes + 1));
  if (start.starts_with("\xef\xbb\xbf")) start.remove_prefix(3);
  // The last of these bytes is a type, and only that of null could be in text.
  if (start.back() == static_cast<char>(Type::Null)) return;
  const auto isPrintable = [](char c) { return (c >= ' ' && c <= '~') || c == '\n' || c == '\r'; };
  if (std::ranges::all_of(start, isPrintable))
    throw Error(code::kMalformed, "this is text, not C-BSON");
}

OffsetTable::OffsetTable(Reader& in, Span document)
    : document_(document.begin), first_(document.begin + kSizeBytes) {
  if (in.byte(first_) != kTableMarker) return;
  if (document.size() > kSlotsOffset) {
    slots_ = in.byte(first_ + 1);
    base_ = read<uint16_t>(in, first_ + 2);
  }
  first_ = document_ + kSlotsOffset + sizeof(uint16_t) * slots_;
  if (first_ >= document.end)
    fail(code::kMalformed, "an offset table runs past the end of its document", document_);
}

std::optional<uint64_t> OffsetTable::find(Reader& in, uint16_t id) const {
  const uint64_t slot = uint64_t{id} - base_;
  if (slot >= slots_) return {};
  const auto offset = read<uint16_t>(in, document_ + kSlotsOffset + sizeof(uint16_t) * slot);
  return offset == kEmptySlot ? std::nullopt : std::optional(document_ + offset);
}

uint64_t OffsetTable::usedSlots(Reader& in) const {
  uint64_t used = 0;
  for (uint64_t at = document_ + kSlotsOffset; at < first_; at += sizeof(uint16_t))
    used += read<uint16_t>(in, at) == kEmptySlot ? 0 : 1;
  return used;
}

void OffsetTable::failMismatch() const {
  fail(code::kMalformed, "a slot of an offset table does not point at its field", document_);
}

Elements::Elements(Reader& in, const Element& container)
    : in_(in),
      table_(in, container.span),
      at_(table_.firstElement()),
      terminator_(container.span.end - 1) {
  requireTerminator(in, container.span);
}

void Elements::seek(uint64_t offset) {
  if (offset < table_.firstElement() || offset > terminator_) table_.failMismatch();
  at_ = offset;
}

std::optional<Element> Elements::next() {
  if (at_ == terminator_) return {};
  const auto type = static_cast<Type>(in_.byte(at_));
  const uint64_t begin = at_ + kHeaderBytes;
  if (begin + (startsWithLength(type) ? kSizeBytes : 0) > terminator_) failOverrun(at_);
  const Element element{
      type, read<uint16_t>(in_, at_ + 1), {begin, begin + sizeOf(in_, type, begin)}};
  if (element.span.end > terminator_) failOverrun(at_);
  at_ = element.span.end;
  return element;
}

}  // namespace cborseek::cbson
