#include "formats/cbor/rewriter.hpp"

#include <charconv>
#include <unordered_map>

#include "cbor/resolve/children.hpp"
#include "cbor/resolve/transcoder.hpp"
#include "cbor/value/equal_keys.hpp"
#include "cbor/wire/tags.hpp"
#include "cbor/wire/utf8.hpp"
#include "formats/json/converter.hpp"

namespace cborseek {
namespace {

// Each group of `width` bytes as a number, of at least `digits` digits.
std::string joinGroups(ByteView bytes, size_t width, int base, size_t digits,
                       std::string_view mark) {
  std::string text;
  for (size_t at = 0; at < bytes.size(); at += width) {
    std::array<char, 8> group{};
    char* end =
        std::to_chars(group.data(), group.data() + group.size(), loadBig(&bytes[at], width), base)
            .ptr;
    const auto size = static_cast<size_t>(end - group.data());
    text.append(at == 0 ? "" : mark)
        .append(digits - std::min(digits, size), '0')
        .append(group.data(), end);
  }
  return text;
}

// As RFC 5952 and Go spell it. An IPv4 address may be held in 16 bytes.
std::optional<std::string> addressText(ByteView bytes) {
  if (bytes.size() == 6 || bytes.size() == 8) return joinGroups(bytes, 1, 16, 2, ":");
  if (bytes.size() != 4 && bytes.size() != 16) return {};
  if (bytes.size() == 4 || (loadBig(bytes.data(), 8) == 0 && loadBig(&bytes[8], 4) == UINT16_MAX))
    return joinGroups(bytes.last(4), 1, 10, 1, ".");
  Span longest{0, 0};
  for (size_t begin = 0, end = 0; begin < bytes.size(); begin = end + 2) {
    for (end = begin; end < bytes.size() && loadBig(&bytes[end], 2) == 0;) end += 2;
    if (end - begin > longest.size()) longest = {begin, end};
  }
  const auto groups = [](ByteView part) { return joinGroups(part, 2, 16, 1, ":"); };
  if (longest.size() <= 2) return groups(bytes);
  return groups(bytes.first(longest.begin)) + "::" + groups(bytes.subspan(longest.end));
}

// Puts a head in the one byte that was left for it at `start`.
void fillHead(Buffer& out, size_t start, Kind kind, uint64_t count) {
  Buffer head;
  appendHead(head, kind, count);
  const size_t content = out.size() - start - 1;
  out.extend(head.size() - 1);
  if (head.size() > 1)
    std::memmove(out.data() + start + head.size(), out.data() + start + 1, content);
  std::memcpy(out.data() + start, head.data(), head.size());
}

}  // namespace

uint64_t Rewriter::write(Place place, Buffer& out) {
  const Value value = resolver_.resolve(place);
  if (value.isString() && !value.keyword) {
    const Resolver::Content content = resolver_.content(value);
    const bool isText = value.kind == Kind::Text || (bytesAreText_ && utf8::isValid(content.bytes));
    appendHead(out, isText ? Kind::Text : Kind::Bytes, content.bytes.size());
    out.append(content.bytes);
    return content.end;
  }
  if (!value.isContainer() && value.kind != Kind::Tag) return transcode(resolver_, place, out);
  const Resolver::Level level(resolver_, value.head);
  if (value.kind == Kind::Tag) return writeTagged(value, out);
  return value.kind == Kind::Map ? writeMap(value, out) : writeArray(value, out);
}

uint64_t Rewriter::writeArray(const Value& array, Buffer& out) {
  const size_t start = out.size();
  out.push(0);
  Children elements(resolver_, array);
  while (elements.next()) elements.pass(write(elements.value(), out));
  fillHead(out, start, Kind::Array, elements.position());
  return elements.offset();
}

void Rewriter::writeKey(Key key, Buffer& out) {
  const ByteView encoded = key.encoded();
  const bool isBytes = static_cast<Kind>(encoded[0] >> 5) == Kind::Bytes;
  const ByteView content = encoded.subspan(isBytes ? headSize(encoded[0]) : 0);
  if (!isBytes || !utf8::isValid(content)) return out.append(encoded);
  bytesAreText_ = true;
  appendText(out, asText(content));
}

// Of equal keys the last value wins, in the place of the first, as in `JSON.parse`.
uint64_t Rewriter::writeMap(const Value& map, Buffer& out) {
  const size_t start = out.size();
  out.push(0);
  std::vector<Span> kept;
  std::unordered_map<std::string, size_t> places;
  bool repeats = false;
  Children entries(resolver_, map);
  while (entries.next()) {
    const size_t begin = out.size();
    writeKey(entries.key(), out);
    const auto [known, isNew] =
        places.try_emplace(comparableKey(Key(out.view().subspan(begin))), kept.size());
    entries.pass(write(entries.value(), out));
    (isNew ? kept.emplace_back() : kept[known->second]) = {begin, out.size()};
    repeats |= !isNew;
  }
  if (repeats) {
    Buffer distinct;
    for (const Span entry : kept) distinct.append(out.view().subspan(entry.begin, entry.size()));
    out.truncate(start + 1);
    out.append(distinct.view());
  }
  fillHead(out, start, Kind::Map, kept.size());
  return entries.offset();
}

uint64_t Rewriter::writeTagged(const Value& tag, Buffer& out) {
  if (tag.argument == tag::kShareable) return writeShareable(tag, out);
  if (tag.argument == tag::kSharedValue) return writeShared(tag, out);
  const Value content = resolver_.resolve({tag.body});
  if (tag.argument == tag::kNetworkPrefix && content.kind == Kind::Map && writePrefix(content, out))
    return skip(resolver_.reader(), tag.body);
  if (content.kind != Kind::Bytes) {
    appendHead(out, Kind::Tag, tag.argument);
    return write({tag.body}, out);
  }
  // Bytes under a tag are meant as bytes.
  const Resolver::Content bytes = resolver_.content(content);
  if (!writeMeaning(tag.argument, bytes.bytes, out)) {
    appendHead(out, Kind::Tag, tag.argument);
    appendBytes(out, bytes.bytes);
  }
  return bytes.end;
}

uint64_t Rewriter::writeShareable(const Value& tag, Buffer& out) {
  const size_t number = shareable_.size();
  const size_t start = out.size();
  shareable_.emplace_back();
  const uint64_t end = write({tag.body}, out);
  resolver_.expand(out.size() - start, tag.head);
  shareable_[number] = Buffer(out.view().subspan(start));
  return end;
}

uint64_t Rewriter::writeShared(const Value& tag, Buffer& out) {
  const Value number = resolver_.resolve({tag.body});
  if (number.kind != Kind::Unsigned || number.argument >= shareable_.size())
    fail(code::kBadTagContent, "tag 29 names no earlier shared value of its item", tag.head);
  const Buffer& value = shareable_[number.argument];
  if (value.empty())
    fail(code::kUnsupported, "a shared value contains itself, which no record can", tag.head);
  resolver_.expand(value.size(), tag.head);
  out.append(value.view());
  return number.end;
}

bool Rewriter::writeMeaning(uint64_t tag, ByteView content, Buffer& out) {
  if (tag == tag::kEmbeddedJson) {
    json::Converter json({.layout = json::Layout::Document,
                          .steps = {},
                          .maxDepth = resolver_.limits().maxDepth - resolver_.depth() + 1});
    try {
      json.push(content);
      json.end();
    } catch (const Error&) {
      return false;
    }
    json.takeReady([&](ByteView value, uint64_t /*count*/) { out.append(value); });
    return true;
  }
  std::optional<std::string> text;
  if (tag == tag::kHexadecimal) text = joinGroups(content, 1, 16, 2, "");
  if (tag == tag::kNetworkAddress || tag == tag::kIpv4 || tag == tag::kIpv6)
    text = addressText(content);
  if (text) appendText(out, *text);
  return text.has_value();
}

bool Rewriter::writePrefix(const Value& map, Buffer& out) {
  Children entries(resolver_, map);
  if (map.indefinite || map.argument != 1 || !entries.next()) return false;
  const ByteView key = entries.key().encoded();
  const bool isBytes = static_cast<Kind>(key[0] >> 5) == Kind::Bytes;
  const std::optional<std::string> address =
      isBytes ? addressText(key.subspan(headSize(key[0]))) : std::nullopt;
  const Value length = resolver_.resolve(entries.value());
  if (!address || length.kind != Kind::Unsigned) return false;
  appendText(out, *address + "/" + std::to_string(length.argument));
  return true;
}

}  // namespace cborseek
