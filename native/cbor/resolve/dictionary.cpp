#include "cbor/resolve/dictionary.hpp"

#include "cbor/wire/skipper.hpp"
#include "cbor/wire/tags.hpp"

namespace cborseek {
namespace {

// Brings the keys to normal form. They are scalars, since JavaScript property names are.
std::shared_ptr<const KeyList> readKeys(Reader& in, uint64_t& offset) {
  const uint64_t start = offset;
  const Head array = readHead(in, offset);
  if (!array.isDefinite(Kind::Array))
    fail(code::kBadTagContent, "a record's keys are not an array", start);
  offset += array.size;

  Buffer encoded;
  for (uint64_t i = 0; i < array.argument; ++i) {
    const Head key = readHead(in, offset);
    if (key.kind > Kind::Text || key.indefinite) {
      fail(code::kBadTagContent, "a record's key is not a string or an integer", offset);
    }
    const uint64_t length = key.isString() ? key.argument : 0;
    appendHead(encoded, key.kind, key.argument);
    encoded.append(in.read(offset + key.size, length));
    offset += key.size + length;
  }
  return std::make_shared<const KeyList>(std::move(encoded), array.argument, start);
}

// cbor-x writes a float under `alwaysUseFloat`. 0 for what is no id.
uint64_t recordIdOf(const Head& head) {
  if (head.kind != Kind::Float) return head.kind == Kind::Unsigned ? head.argument : 0;
  const double number = head.number();
  const uint64_t id = number >= 0 && number <= UINT16_MAX ? static_cast<uint64_t>(number) : 0;
  return static_cast<double>(id) == number ? id : 0;
}

}  // namespace

bool isRecordDefinition(Reader& in, uint64_t content) {
  const Head array = readHead(in, content);
  if (!array.isDefinite(Kind::Array) || array.argument < 2) return false;
  return tag::isRecordId(recordIdOf(readHead(in, content + array.size)));
}

void failBundledStrings(uint64_t offset) {
  fail(code::kUnsupported,
       "cbor-x wrote this with `bundleStrings`, which moves text outside its item", offset);
}

void Dictionary::scanTo(Reader& in, uint64_t end) {
  scanned_ = forEachHead(in, {scanned_, end}, [&](uint64_t offset, const Head& head) {
    // Kept current, so that damage further on does not undo the scan so far.
    scanned_ = offset;
    if (head.isTag(tag::kRecordDefinition) || head.isTag(tag::kRecordDefinitions) ||
        head.isTag(tag::kOldRecordDefinition)) [[unlikely]] {
      takeDefinitions(in, offset, head);
    }
  });
}

void Dictionary::takeDefinitions(Reader& in, uint64_t offset, const Head& tag) {
  const uint64_t content = offset + tag.size;
  if (!isRecordDefinition(in, content)) return;
  const Head array = readHead(in, content);
  const Head id = readHead(in, content + array.size);
  const uint64_t count = tag.argument == tag::kRecordDefinitions ? array.argument - 2 : 1;
  uint64_t keysAt = content + array.size + id.size;
  for (uint64_t i = 0; i < count; ++i) keysAt = define(in, recordIdOf(id) + i, keysAt, offset);
}

uint64_t Dictionary::define(Reader& in, uint64_t id, uint64_t keysAt, uint64_t offset) {
  if (!tag::isRecordId(id))
    fail(code::kBadTagContent, "a record id is outside 57344 to 57599", offset);
  std::shared_ptr<const KeyList> keys = readKeys(in, keysAt);
  history_.resize(tag::kRecordIds);
  std::vector<Definition>& definitions = history_[id - tag::kFirstRecordId];
  if (definitions.empty() ||
      asText(definitions.back().keys->encoded()) != asText(keys->encoded())) {
    if (!definitions.empty()) {
      redefined_ = true;
      ++superseded_;
    }
    definitions.push_back({offset, std::move(keys)});
  }
  return keysAt;
}

std::optional<Dictionary::Meaning> Dictionary::find(uint64_t id, uint64_t at) const {
  if (history_.empty()) return {};
  const std::vector<Definition>& definitions = history_[id - tag::kFirstRecordId];
  const auto next = std::ranges::upper_bound(definitions, at, {}, &Definition::offset);
  if (next == definitions.begin()) return {};
  return Meaning{next[-1].keys,
                 {next[-1].offset, next == definitions.end() ? scanned_ : next->offset}};
}

void Dictionary::forgetHistoryBefore(uint64_t offset) {
  // Waiting until as many definitions are superseded as there are ids keeps their cost constant.
  if (superseded_ < tag::kRecordIds) return;
  superseded_ = 0;
  for (std::vector<Definition>& definitions : history_) {
    const auto next = std::ranges::upper_bound(definitions, offset, {}, &Definition::offset);
    if (next != definitions.begin()) definitions.erase(definitions.begin(), next - 1);
  }
}

void Dictionary::bridge(Span lost, const Dictionary& stated) {
  if (!stated.empty()) history_.resize(tag::kRecordIds);
  for (size_t number = 0; number < history_.size(); ++number) {
    std::vector<Definition>& definitions = history_[number];
    const uint64_t from = redefined_ && stated.empty() ? 0 : lost.begin;
    std::erase_if(definitions, [&](const Definition& known) { return known.offset >= from; });
    if (stated.empty() || !definitions.empty()) continue;
    for (const Definition& definition : stated.history_[number])
      if (definition.offset < lost.end) definitions.push_back(definition);
  }
}

std::optional<Buffer> Dictionary::pack() const {
  if (redefined_) return {};
  Buffer packed;
  for (size_t number = 0; number < history_.size(); ++number) {
    for (const Definition& definition : history_[number]) {
      appendHead(packed, Kind::Array, 3);
      appendHead(packed, Kind::Unsigned, tag::kFirstRecordId + number);
      appendHead(packed, Kind::Unsigned, definition.offset);
      appendHead(packed, Kind::Array, definition.keys->size());
      packed.append(definition.keys->encoded());
    }
  }
  return packed;
}

Dictionary Dictionary::unpack(ByteView packed, uint64_t end, uint64_t origin) {
  const MemorySource source(packed);
  Reader in(source);
  Dictionary dictionary(end);
  for (uint64_t at = 0; at < in.end();) {
    if (!isRecordDefinition(in, at))
      throw Error(code::kBadIndex, "the frame's dictionary is damaged");
    at += readHead(in, at).size;
    const Head id = readHead(in, at);
    const Head offset = readHead(in, at + id.size);
    at =
        dictionary.define(in, recordIdOf(id), at + id.size + offset.size, origin + offset.argument);
  }
  if (dictionary.redefined_) throw Error(code::kBadIndex, "the frame's dictionary repeats an id");
  return dictionary;
}

}  // namespace cborseek
