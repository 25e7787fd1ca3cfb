#include "cbor/resolve/resolver.hpp"

#include "cbor/resolve/transcoder.hpp"
#include "cbor/wire/skipper.hpp"
#include "cbor/wire/tags.hpp"
#include "cbor/wire/typed_array.hpp"

namespace cborseek {
namespace {

[[noreturn]] CBORSEEK_COLD void failKeyCount(uint64_t values, uint64_t keys, uint64_t offset) {
  throw Error(code::kBadTagContent,
              "a map has " + std::to_string(values) + " values for its " + std::to_string(keys) +
                  " shared keys",
              offset);
}

// Turns an array into the map of its last `count` elements, which start at `body`.
CBORSEEK_INLINE Value keyed(Value array, const KeyList& keys, uint64_t body, uint64_t count) {
  if (count != keys.size()) failKeyCount(count, keys.size(), array.head);
  array.kind = Kind::Map;
  array.arrangement = Arrangement::Keyed;
  array.keys = &keys;
  array.body = body;
  array.argument = count;
  return array;
}

}  // namespace

Value Resolver::resolveWithin(Place place) {
  if (const std::optional<CellType> type = cellTypeOf(place.cellTag)) {
    Value cell = plainValue(readCell(in_, place.offset, *type), place.offset);
    // As if it had an initial byte, like every other number.
    ++cell.size;
    return cell;
  }
  Value row = definiteArray(place.offset, "a row of a shaped array is not a definite array");
  row.kind = Kind::Map;
  row.arrangement = Arrangement::Row;
  row.keys = &keyList(place.rowKeys);
  if (row.argument > row.keys->size()) {
    fail(code::kBadTagContent, "a row of a shaped array has more values than there are keys",
         place.offset);
  }
  return row;
}

Value Resolver::resolveTag(Head head, uint64_t offset) {
  for (;; head = readHead(in_, offset)) {
    if (head.isTag(tag::kSelfDescribed) || head.isTag(tag::kStringSpace)) {
      offset += head.size;
    } else if (head.isTag(tag::kRecordDefinitions) && isRecordDefinition(in_, offset + head.size)) {
      const Value array = plainValue(readHead(in_, offset + head.size), offset + head.size);
      offset = skip(in_, array.body, array.argument - 1);
    } else {
      break;
    }
  }

  const Value value = plainValue(head, offset);
  if (head.kind != Kind::Tag) return value;
  if (tag::isRecordId(head.argument)) return record(value);
  switch (head.argument) {
    case tag::kStringRef: return stringReference(offset, value.body);
    case tag::kIdentifier: return identifier(value);
    case tag::kShapedArray: return shapedArray(value.body);
    case tag::kShapedMap: return shapedMap(value.body);
    case tag::kRecordDefinition: return recordDefinition(value.body);
    case tag::kOldRecordDefinition:
      return isRecordDefinition(in_, value.body) ? recordDefinition(value.body) : value;
    case tag::kBundledStrings: failBundledStrings(offset);
    default: return value;
  }
}

template <class Find>
std::optional<uint64_t> Resolver::findReference(Find find) {
  if (!references_) references_ = definitions_->references(in_, item_, false);
  const std::optional<uint64_t> found = find(*references_);
  if (found || references_->scanned()) return found;
  references_ = definitions_->references(in_, item_, true);
  return find(*references_);
}

Value Resolver::stringReference(uint64_t offset, uint64_t content) {
  const Head index = readHead(in_, content);
  if (index.kind != Kind::Unsigned)
    fail(code::kBadStringref, "a string reference is not a number", offset);
  const std::optional<uint64_t> target =
      findReference([&](const References& known) { return known.string(index.argument, offset); });
  if (!target) {
    throw Error(code::kBadStringref,
                "string reference " + std::to_string(index.argument) +
                    " names no earlier string of an enclosing namespace (tag 256)",
                offset);
  }

  Value string = plainValue(readHead(in_, *target), *target);
  if (!string.isString() || string.indefinite) {
    fail(code::kBadStringref, "the index points a string reference at something else", offset);
  }
  expand(string.argument, offset);
  string.end = content + index.size;
  return string;
}

// A keyword is its name. Any other identifier, such as a symbol, stays a tag.
Value Resolver::identifier(const Value& tag) {
  const Head head = readHead(in_, tag.body);
  Value text = head.isTag(tag::kStringRef) ? stringReference(tag.body, tag.body + head.size)
                                           : plainValue(head, tag.body);
  if (!text.isDefinite(Kind::Text) || text.argument == 0 || in_.byte(text.body) != ':') return tag;
  text.keyword = true;
  ++text.body;
  --text.argument;
  return text;
}

Value Resolver::shapedArray(uint64_t content) {
  constexpr const char* kNotPair = "a shaped array is not a definite array of keys and rows";
  const Value pair = definiteArray(content, kNotPair);
  if (pair.argument != 2) fail(code::kBadTagContent, kNotPair, content);
  if (keyList(pair.body).size() == 0)
    fail(code::kBadTagContent, "a shaped array has no keys", content);
  Value rows = definiteArray(skip(in_, pair.body), kNotPair);
  rows.arrangement = Arrangement::Rows;
  rows.rowKeys = pair.body;
  return rows;
}

Value Resolver::shapedMap(uint64_t content) {
  constexpr const char* kNoKeys =
      "a shaped map is not a definite array that starts with keys or their number";
  const Value array = definiteArray(content, kNoKeys);
  if (array.argument == 0) fail(code::kBadTagContent, kNoKeys, content);

  const Head first = readHead(in_, array.body);
  if (first.kind == Kind::Array) {
    return keyed(array, keyList(array.body), skip(in_, array.body), array.argument - 1);
  }
  if (first.kind != Kind::Unsigned) fail(code::kBadTagContent, kNoKeys, content);
  const std::optional<uint64_t> keys =
      findReference([&](const References& known) { return known.keySet(first.argument, content); });
  if (!keys)
    fail(code::kBadTagContent, "a shaped map names a key set that is not yet defined", content);
  return keyed(array, keyList(*keys), array.body + first.size, array.argument - 1);
}

Value Resolver::recordDefinition(uint64_t content) {
  if (!isRecordDefinition(in_, content)) {
    fail(code::kBadTagContent, "a record definition does not start with an id and keys", content);
  }
  const Value array = plainValue(readHead(in_, content), content);
  const uint64_t keys = skip(in_, array.body);
  return keyed(array, keyList(keys), skip(in_, keys), array.argument - 2);
}

Value Resolver::record(const Value& tag) {
  const Value array = definiteArray(tag.body, "a record is not a definite array");
  const KeyList& keys = keysOfRecord(tag.argument, tag.head);
  const Span valid = records_[tag.argument - tag::kFirstRecordId].valid;
  reliance_ = {std::max(reliance_.begin, valid.begin), std::min(reliance_.end, valid.end)};
  return keyed(array, keys, array.body, array.argument);
}

const KeyList& Resolver::keysOfRecord(uint64_t id, uint64_t at) {
  if (records_.empty()) records_.resize(tag::kRecordIds);
  Dictionary::Meaning& meaning = records_[id - tag::kFirstRecordId];
  if (at < meaning.valid.begin || at >= meaning.valid.end) [[unlikely]] {
    retired_.push_back(meaning.keys);
    meaning = definitions_->record(in_, id, at);
  }
  return *meaning.keys;
}

Value Resolver::open(Value value, std::span<const uint64_t> structuralTags) {
  while (value.kind == Kind::Tag) {
    if (value.argument == tag::kMap || std::ranges::count(structuralTags, value.argument) != 0) {
      value = resolve({value.body});
    } else if (value.argument == tag::kNamedObject) {
      const Value pair = resolve({value.body});
      if (!pair.isDefinite(Kind::Array) || pair.arrangement != Arrangement::Plain ||
          pair.argument != 2)
        break;
      const Value argument = resolve({skip(in_, pair.body)});
      return argument.isContainer() ? argument : value;
    } else {
      return cells(value);
    }
  }
  return value;
}

Value Resolver::cells(const Value& tag) {
  const std::optional<CellType> type = cellTypeOf(tag.argument);
  if (!type) return tag;
  Value bytes = resolve({tag.body});
  if (bytes.kind != Kind::Bytes || bytes.argument % type->width != 0) {
    fail(code::kBadTagContent, "a typed array is not a byte string of whole elements", tag.head);
  }
  if (bytes.indefinite) return tag;
  bytes.kind = Kind::Array;
  bytes.arrangement = Arrangement::Cells;
  bytes.cellTag = static_cast<uint8_t>(tag.argument);
  bytes.argument /= type->width;
  return bytes;
}

const KeyList& Resolver::keyList(uint64_t offset) {
  if (const auto known = keyLists_.find(offset); known != keyLists_.end()) return *known->second;

  const Level level(*this, offset);
  const Value array = definiteArray(offset, "a shared list of keys is not a definite array");
  if (array.argument > limits_.maxElements) {
    failLimit("the number of keys", "maxElements", limits_.maxElements, offset);
  }
  Buffer encoded;
  uint64_t next = array.body;
  for (uint64_t i = 0; i < array.argument; ++i) next = appendNormalKey(next, encoded);
  auto keys = std::make_unique<const KeyList>(std::move(encoded), array.argument, offset);
  return *keyLists_.try_emplace(offset, std::move(keys)).first->second;
}

void Resolver::forgetKeyLists() {
  keyLists_.clear();
  retired_.clear();
}

Resolver::Content Resolver::joinedContent(const Value& string) {
  joined_.clear();
  const uint64_t end = joinChunks(in_, string.body, string.kind, joined_);
  return {joined_.view(), end};
}

Key Resolver::normalizedKey(uint64_t& offset) {
  // A key that is a map has keys of its own, so the buffer is out of reach while it is filled.
  Buffer normal = std::move(key_);
  normal.clear();
  offset = appendNormalKey(offset, normal);
  key_ = std::move(normal);
  return Key(key_.view());
}

uint64_t Resolver::appendNormalKey(uint64_t offset, Buffer& out) {
  const Value key = resolve({offset});
  if (key.isContainer() || key.kind == Kind::Tag) {
    const size_t before = out.size();
    const uint64_t end = transcode(*this, {offset}, out);
    // Keys within keys are copied again at every level, so deep ones are made to cost more.
    expand((out.size() - before) * depth_, offset);
    return end;
  }
  if (key.kind == Kind::Float) {
    appendDouble(out, key.number());
  } else if (key.isString()) {
    const Content string = content(key);
    if (key.keyword) {
      appendKeyword(out, asText(string.bytes));
    } else {
      appendHead(out, key.kind, string.bytes.size());
      out.append(string.bytes);
    }
    return string.end;
  } else {
    appendHead(out, key.kind, key.argument);
  }
  return key.end;
}

}  // namespace cborseek
