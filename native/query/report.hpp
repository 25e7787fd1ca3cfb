#pragma once

#include "cbor/wire/open_map.hpp"

namespace cborseek {

// What a run tells the facade beside its rows: a map of a few entries.
class Report : public OpenMap {
 public:
  explicit Report(Buffer& out) : OpenMap(out, UINT8_MAX) {}

  using OpenMap::add;
  void add(std::string_view key, uint64_t number) { appendHead(add(key), Kind::Unsigned, number); }
  void add(std::string_view key, std::string_view text) { appendText(add(key), text); }
  void addFlag(std::string_view key, bool flag) {
    appendHead(add(key), Kind::Simple, flag ? simple::kTrue : simple::kFalse);
  }
  template <class Texts>
  void addTexts(std::string_view key, const Texts& texts) {
    Buffer& out = add(key);
    appendHead(out, Kind::Array, texts.size());
    for (const std::string& text : texts) appendText(out, text);
  }
};

}  // namespace cborseek
