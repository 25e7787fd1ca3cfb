// The profile of a stripe's records. docs/internals/stripes.md gives its bytes.
#pragma once

#include "query/profile/profile.hpp"

namespace cborseek {

inline constexpr Profile::Scope kStoredScope{
    .paths = 1024, .columns = 256, .members = 256, .depth = 8, .elements = 64, .exampleBytes = 128};

// Returns false if its scope has left anything out.
bool packProfile(Profile& profile, Buffer& out);

// Adds a stored profile to `into`, as a chunk of this number. It returns false, and adds nothing,
// if the bytes are damaged, or if a scan with the scope of `into` would give another result.
bool addStoredProfile(ByteView packed, uint64_t chunk, Profile& into);

}  // namespace cborseek
