#include "tools/repair/content_checker.hpp"

#include "cbor/resolve/children.hpp"
#include "cbor/value/time_text.hpp"
#include "cbor/wire/utf8.hpp"

namespace cborseek::repair {
namespace {

// Whatever some reader can be set to accept is not damage.
constexpr Limits kWidestLimits{.maxDepth = kDepthCeiling, .maxItemBytes = UINT64_MAX / 2};

constexpr uint64_t kByteArrayTag = 64;
constexpr uint64_t kLongestCharacter = 4;

bool isNumber(const Head& head) { return head.kind <= Kind::Negative || head.kind == Kind::Float; }

// Mirrors `decodeTag` in lib/codec/tags.ts. Null if the content is right.
const char* contentWanted(Resolver& resolver, const Value& tag) {
  const auto content = [&] { return resolver.resolve({tag.body}); };
  const auto unless = [](bool right, const char* wanted) { return right ? nullptr : wanted; };
  const auto isBytes = [](const Value& value) {
    return value.kind == Kind::Bytes || value.isTag(kByteArrayTag);
  };

  switch (tag.argument) {
    case tag::kDateText: {
      const Value text = content();
      return unless(
          text.kind == Kind::Text && TimeText::readRfc3339(asText(resolver.content(text).bytes)),
          "an RFC 3339 date and time");
    }
    case tag::kDateEpoch: {
      const Value time = content();
      return unless(isNumber(time) || time.isTag(tag::kBignum) || time.isTag(tag::kNegativeBignum),
                    "a number");
    }
    case tag::kBignum:
    case tag::kNegativeBignum: return unless(isBytes(content()), "a byte string");
    case tag::kSet: return unless(content().kind == Kind::Array, "an array");
    case tag::kMap: {
      const Value map = content();
      return unless(map.kind == Kind::Map || map.isTag(tag::kMap), "a map");
    }
    default: break;
  }

  const std::optional<CellType> cell = cellTypeOf(tag.argument);
  if (!cell) return nullptr;
  const Value bytes = content();
  const bool chunked = bytes.kind == Kind::Bytes && bytes.indefinite;
  const uint64_t size = chunked ? resolver.content(bytes).bytes.size() : bytes.argument;
  return unless(isBytes(bytes) && size % cell->width == 0, "a byte string of whole elements");
}

}  // namespace

ContentChecker::ContentChecker(const Subject& file, const Source& source)
    : allowInvalidUtf8_(file.options().allowInvalidUtf8),
      in_(source, file.snapshot().data().end),
      stated_(file.snapshot().definitions().copyDictionary()),
      resolver_(in_, definitions_, kWidestLimits) {
  // Every definition is a suspect, so the resolver has none to scan for.
  definitions_.dictionary().skipTo(in_.end());
}

void ContentChecker::enterLog(Dictionary stated) {
  stated_ = std::move(stated);
  definitions_.dictionary() = Dictionary(in_.end());
  resolver_.forgetRecords();
  checkedKeys_.fill(0);
}

void ContentChecker::bridge(Span lost) {
  if (stated_.empty() && definitions_.dictionary().empty()) return;
  recordsFrom_ = std::min(recordsFrom_, lost.begin);
  definitions_.dictionary().bridge(lost, stated_);
  definedUpTo_ = lost.end;
  resolver_.forgetRecords();
  checkedKeys_.fill(0);
}

uint64_t ContentChecker::inspect(uint64_t item) {
  Skipper skipper(item);
  if (!advance(item, skipper, UINT64_MAX))
    fail(code::kTruncated, "the data ends inside an item", item);
  return skipper.offset();
}

bool ContentChecker::advance(uint64_t item, Skipper& skipper, uint64_t stop) {
  for (;;) {
    const uint64_t pause = std::min(stop, skipper.offset() + Suspects::kMost);
    found_.clear();
    const bool done = skipper.inspect(in_, found_, pause);
    if (skipper.offset() > in_.end()) return false;
    if (!found_.offsets().empty()) checkEach(item, found_);
    if (done || skipper.offset() < pause || skipper.offset() >= stop) return done;
  }
}

// It goes on after a fault, since later items may need the definitions in the rest of this one.
void ContentChecker::checkEach(uint64_t item, const Suspects& suspects) {
  std::optional<Error> first;
  for (const uint64_t offset : suspects.offsets()) {
    try {
      const Head head = readHead(in_, offset);
      if (head.kind != Kind::Tag)
        checkText({offset + head.size, offset + head.size + head.argument});
      else if (tag::isRecordId(head.argument)) checkRecord(item, offset, head);
      else checkTag(item, offset, head);
    } catch (const Error& error) {
      if (!isDamage(error) || error.code == code::kLimit) throw;
      if (!first) first = error;
    }
  }
  if (first) throw Error(*first);
}

// In pieces, since a string may be larger than memory.
void ContentChecker::checkText(Span text) {
  while (text.size() != 0 && !allowInvalidUtf8_) {
    const ByteView bytes = in_.atLeast(text.begin, std::min(text.size(), kLongestCharacter));
    const size_t valid =
        utf8::validLength(bytes.first(std::min<uint64_t>(bytes.size(), text.size())));
    if (valid == 0) utf8::failInvalid(text.begin);
    text.begin += valid;
  }
}

void ContentChecker::checkTag(uint64_t item, uint64_t offset, const Head& tag) {
  switch (tag.argument) {
    case tag::kDateEpoch:
      if (isNumber(readHead(in_, offset + tag.size))) return;
      break;
    case tag::kStringSpace:
    case tag::kSelfDescribed: return;
    case tag::kRecordDefinitions: return takeDefinitions(item, offset, tag);
    case tag::kRecordDefinition:
    case tag::kOldRecordDefinition: takeDefinitions(item, offset, tag); break;
    default: break;
  }
  const Value value = resolve(item, offset);
  if (value.arrangement == Arrangement::Rows) return checkRows(value);
  if (value.kind != Kind::Tag) return;
  if (const char* wanted = contentWanted(resolver_, value)) {
    throw Error(code::kBadTagContent,
                "tag " + std::to_string(value.argument) + " must hold " + wanted, offset);
  }
}

Value ContentChecker::resolve(uint64_t item, uint64_t offset) {
  resolver_.enter(item);
  return resolver_.resolve({offset});
}

void ContentChecker::checkRecord(uint64_t item, uint64_t offset, const Head& tag) {
  uint64_t& checked = checkedKeys_[tag.argument - tag::kFirstRecordId];
  const Head values = readHead(in_, offset + tag.size);
  if (values.isDefinite(Kind::Array) && checked != 0 && values.argument == checked - 1) [[likely]]
    return;

  const KeyList& keys = *resolve(item, offset).keys;
  for (size_t i = 0; i < keys.size() && !allowInvalidUtf8_; ++i) {
    if (keys[i].isNamed() && !utf8::isValid(asBytes(keys[i].name()))) utf8::failInvalid(offset);
  }
  checked = keys.size() + 1;
}

void ContentChecker::takeDefinitions(uint64_t item, uint64_t offset, const Head& tag) {
  if (!isRecordDefinition(in_, offset + tag.size)) return;
  checkedKeys_.fill(0);
  recordsFrom_ = std::min(recordsFrom_, item);
  // An item may be checked twice.
  if (offset < definedUpTo_) return;
  definedUpTo_ = offset + 1;
  definitions_.dictionary().takeDefinitions(in_, offset, tag);
  resolver_.forgetRecords();
}

// Each level of shaped arrays costs a pass over its bytes, so their nesting is bounded.
void ContentChecker::checkRows(const Value& rows) {
  while (!openRows_.empty() &&
         (openRows_.back().end <= rows.head || openRows_.back().begin >= rows.head)) {
    openRows_.pop_back();
  }
  if (openRows_.size() == kDepthCeiling) failLimit("nesting", "maxDepth", kDepthCeiling, rows.head);
  Children each(resolver_, rows);
  for (; each.next(); each.skipValue()) resolver_.resolve(each.value());
  openRows_.push_back({rows.head, each.offset()});
}

}  // namespace cborseek::repair
