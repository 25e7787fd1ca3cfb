#pragma once

#include <array>

#include "binding/call.hpp"
#include "read/field_lookup.hpp"

namespace cborseek::binding {

// An open log or document: the one native object behind any number of cursors.
struct Handle {
  // Empty for bytes in memory.
  std::string name;
  std::shared_ptr<const File> file;
  DecodeOptions decoding;
  // Empty once closed.
  std::unique_ptr<Navigator> navigator;
  // What `share` gave out, which other threads can find while it lives.
  std::shared_ptr<const void> shared;
  FieldLookups lookups{};
};

// The value of the `Context` register for the log itself, which is a parent with no offset.
inline constexpr double kLogContext = -1;

// A call whose first argument is an open handle, and which may have a place in the registers.
class Reading {
 public:
  explicit Reading(Call& from);

  bool atLog() const { return call[Register::Context] == kLogContext; }

  // Enters the place's item.
  Place place() const {
    navigator.enter(call.get(Register::Item));
    const double context = call[Register::Context];
    const uint64_t offset = call.get(Register::Offset);
    if (context == 0) [[likely]]
      return {offset};
    return context > 0 ? Place{offset, static_cast<uint64_t>(context)}
                       : Place{offset, 0, static_cast<uint8_t>(-context)};
  }

  // An absent place has the offset -1.
  void setPlace(std::optional<Place> place) const {
    call.set(Register::Item, navigator.resolver().item());
    call.set(Register::Offset, place ? place->offset : UINT64_MAX);
    if (place) call.set(Register::Context, place->rowKeys - place->cellTag);
  }

  const Source& source() const { return navigator.resolver().reader().source(); }

  // Writes the tape of a value, and hands it over.
  Napi::Value decode(const Place& place) const;

  // Adds the item's position to the error.
  void locate(Error& error) const;

  Call& call;
  Handle& handle;
  Navigator& navigator;
};

// Makes a `Function` of a function of a `Reading`. A result counts only if the file stayed whole.
template <Napi::Value (*Run)(const Reading&)>
Napi::Value onHandle(Call& call) {
  const Reading reading(call);
  try {
    return whileWhole(reading.source(), [&] { return Run(reading); });
  } catch (const PokedMeanwhile&) {
    // The navigator's cached offsets may come from a value that was half written.
    reading.handle.navigator = std::make_unique<Navigator>(reading.navigator.snapshot(),
                                                           reading.navigator.structuralTags());
    reading.handle.lookups = {};
    throw;
  } catch (Error& error) {
    reading.locate(error);
    throw;
  }
}

// As `onHandle`, for a call that changes only the registers, and so can be made again after a poke.
template <Napi::Value (*Run)(const Reading&)>
Napi::Value retriedOnHandle(Call& call) {
  constexpr int kAttempts = 4;
  std::array<double, static_cast<size_t>(Register::B) + 1> given{};
  std::ranges::copy(call.connection().registers.first(given.size()), given.begin());
  for (int attempt = 1;; ++attempt) {
    try {
      return onHandle<Run>(call);
    } catch (const PokedMeanwhile&) {
      if (attempt == kAttempts) throw;
      std::ranges::copy(given, call.connection().registers.begin());
    }
  }
}

}  // namespace cborseek::binding
