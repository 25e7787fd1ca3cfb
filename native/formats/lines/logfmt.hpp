#pragma once

#include "formats/json/item_builder.hpp"
#include "formats/lines/calendar.hpp"
#include "formats/lines/format.hpp"

namespace cborseek::lines {

// `level=info msg="user logged in" cached`. Values are text, and a key with none is `true`. A line
// must start with a key and `=`, or every line of a stack trace would be one.
class Logfmt final : public Format {
 public:
  explicit Logfmt(std::shared_ptr<const Calendar> calendar) : calendar_(std::move(calendar)) {}

  bool read(std::string_view line, Buffer& out) override;

 private:
  bool readPairs(std::string_view rest);
  std::string_view takeValue(std::string_view& rest);

  std::shared_ptr<const Calendar> calendar_;
  json::ItemBuilder builder_;
  Buffer unescaped_;
};

}  // namespace cborseek::lines
