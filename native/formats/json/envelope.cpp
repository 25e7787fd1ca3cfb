#include "formats/json/envelope.hpp"

#include <algorithm>
#include <set>

namespace cborseek::json {

std::optional<std::string_view> Member::text() const {
  if (value[0] >> 5 != static_cast<uint8_t>(Kind::Text)) return {};
  return asText(value.subspan(headSize(value[0])));
}

std::vector<Member> membersOf(ByteView map) {
  const MemorySource source(map);
  Reader in(source);
  const Head head = readHead(in, 0);
  std::vector<Member> members;
  members.reserve(head.argument);
  for (uint64_t at = head.size; at < map.size();) {
    const Head key = readHead(in, at);
    const uint64_t value = at + key.size + key.argument;
    const uint64_t end = skip(in, value);
    members.push_back(
        {asText(map.subspan(at + key.size, key.argument)), map.subspan(value, end - value)});
    at = end;
  }
  return members;
}

void appendEnveloped(Buffer& out, std::span<const Member> envelope, ByteView record) {
  const std::vector<Member> own = membersOf(record);
  std::vector<std::string_view> names;
  names.reserve(own.size() + envelope.size());
  for (const std::span<const Member> members : {std::span(own), envelope}) {
    for (const Member& member : members) names.push_back(member.name);
  }
  std::ranges::sort(names);
  const auto uses = [&](std::string_view name) {
    return std::ranges::equal_range(names, name).size();
  };

  appendHead(out, Kind::Map, names.size());
  std::set<std::string> renamed;
  for (const Member& member : envelope) {
    std::string name(member.name);
    if (uses(name) > 1) {
      while (uses(name) != 0 || !renamed.insert(name).second) name.insert(0, "container_");
    }
    appendText(out, name);
    out.append(member.value);
  }
  out.append(record.subspan(headSize(record[0])));
}

}  // namespace cborseek::json
