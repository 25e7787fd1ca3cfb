#include "tools/edit/operation.hpp"

#include <array>

#include "cbor/resolve/children.hpp"
#include "cbor/resolve/transcoder.hpp"

namespace cborseek {
namespace {

constexpr std::array<std::string_view, 6> kOperationNames = {"add",  "remove", "replace",
                                                             "move", "copy",   "test"};

[[noreturn]] void failOperation(const std::string& cause) { throw Error(code::kBadPatch, cause); }

std::string textMember(Resolver& resolver, std::optional<Place> member, const std::string& name) {
  if (!member) failOperation("it has no `" + name + "`");
  const Value value = resolver.resolve(*member);
  if (value.kind != Kind::Text) failOperation("its `" + name + "` is not text");
  return std::string(asText(resolver.content(value).bytes));
}

std::string pointerMember(Resolver& resolver, std::optional<Place> member,
                          const std::string& name) {
  std::string pointer = textMember(resolver, member, name);
  if (!pointer.empty() && pointer[0] != '/') {
    failOperation("its `" + name + "` is " + quotedBriefly(pointer) +
                  ", not a JSON Pointer such as \"/a/0\"");
  }
  return pointer;
}

}  // namespace

Operation readOperation(Resolver& resolver, Place place, uint64_t& end) {
  const Value map = resolver.resolve(place);
  if (map.kind != Kind::Map) failOperation("it is not an object");
  std::optional<Place> op;
  std::optional<Place> path;
  std::optional<Place> from;
  std::optional<Place> value;
  Children members(resolver, map);
  for (; members.next(); members.skipValue()) {
    const Key key = members.key();
    const std::string_view name = key.isNamed() ? key.name() : "";
    if (name == "op" && !op) op = members.value();
    else if (name == "path" && !path) path = members.value();
    else if (name == "from" && !from) from = members.value();
    else if (name == "value" && !value) value = members.value();
  }
  end = members.offset();

  const std::string name = textMember(resolver, op, "op");
  const auto known = std::ranges::find(kOperationNames, name);
  if (known == kOperationNames.end()) {
    failOperation("its `op` is " + quotedBriefly(name) +
                  ", not add, remove, replace, move, copy or test");
  }
  Operation operation;
  operation.type = static_cast<Operation::Type>(known - kOperationNames.begin());
  operation.path = pointerMember(resolver, path, "path");
  if (operation.hasFrom()) {
    operation.from = pointerMember(resolver, from, "from");
  } else if (operation.type != Operation::Type::Remove) {
    if (!value) failOperation("it has no `value`");
    transcode(resolver, *value, operation.value);
  }
  return operation;
}

std::string Operation::describe() const {
  return std::string(kOperationNames[static_cast<size_t>(type)]) + " " +
         (hasFrom() ? quotedBriefly(from) + " to " : "") + quotedBriefly(path);
}

std::string quotedBriefly(std::string_view text) {
  constexpr size_t kLongest = 200;
  return '"' + std::string(text.substr(0, kLongest)) + (text.size() > kLongest ? "...\"" : "\"");
}

}  // namespace cborseek
