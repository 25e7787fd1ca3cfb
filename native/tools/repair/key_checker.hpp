#pragma once

#include "cbor/value/equal_keys.hpp"
#include "cbor/wire/layouts.hpp"

namespace cborseek::repair {

// Finds maps with equal keys in items that are otherwise sound. Of records with one layout, it
// looks at only the first.
class KeyChecker {
 public:
  explicit KeyChecker(std::function<void(const Error&)> report) : report_(std::move(report)) {}

  // `first` is the position of the first item.
  void check(Resolver& resolver, Span items, std::optional<uint64_t> first);

 private:
  // Returns whether the item is free of equal keys.
  bool checkItem(Resolver& resolver, uint64_t item, std::optional<uint64_t> position);

  std::function<void(const Error&)> report_;
  Layouts layouts_{0};
  // By layout: the generation in which it was found to have no equal keys.
  std::vector<uint64_t> sound_;
};

}  // namespace cborseek::repair
