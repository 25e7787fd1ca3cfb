// A decoded value and the rules of paths, written apart from the cursor's and the scan's.
#pragma once

#include "cbor/resolve/transcoder.hpp"
#include "cbor/wire/skipper.hpp"

namespace cborseek::fuzz {

// A tree of a value that stands alone. Tags are leaves.
struct Plain {
  Kind kind = Kind::Simple;
  std::string encoded;
  // Of a string.
  std::string content;
  // Of a map, keys and values in turn.
  std::vector<Plain> children;
  bool hasTags = false;

  // The first entry of a map with this text key.
  const Plain* member(std::string_view key) const {
    for (size_t n = 0; kind == Kind::Map && n < children.size(); n += 2) {
      if (children[n].kind == Kind::Text && children[n].content == key) return &children[n + 1];
    }
    return nullptr;
  }
};

inline Plain parsePlain(Reader& in, uint64_t& offset) {
  const uint64_t begin = offset;
  const uint64_t end = skip(in, begin);
  const Head head = readHead(in, begin);
  Plain value{
      head.kind, std::string(asText(in.read(begin, end - begin))), {}, {}, head.kind == Kind::Tag};
  offset += head.size;
  if (head.isString() && !head.indefinite) {
    value.content = value.encoded.substr(head.size);
  } else if (head.isString() || head.isContainer()) {
    while (offset < end - (head.indefinite ? 1 : 0)) {
      value.children.push_back(parsePlain(in, offset));
      value.hasTags = value.hasTags || value.children.back().hasTags;
      if (head.isString()) value.content += value.children.back().content;
    }
  }
  offset = end;
  return value;
}

inline Plain decodePlain(Resolver& resolver, Place place) {
  Buffer bytes;
  transcode(resolver, place, bytes);
  const MemorySource source(bytes.view());
  Reader in(source);
  uint64_t offset = 0;
  return parsePlain(in, offset);
}

}  // namespace cborseek::fuzz
