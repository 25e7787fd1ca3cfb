#include "tools/edit/field_editor.hpp"

#include <deque>

#include "cbor/value/fields.hpp"
#include "tools/edit/field_tree.hpp"

namespace cborseek {
namespace {

constexpr std::array<uint8_t, 1> kNullItem{initialByte(Kind::Simple, simple::kNull)};

// One path in one record.
class Walk {
 public:
  // `made` keeps the bytes that it adds to the record.
  Walk(const Path& path, std::deque<Buffer>& made) : path_(path), made_(made) {}

  // What a cursor finds.
  FieldTree* find(FieldTree& node, size_t segment = 0) {
    if (segment == path_.size()) return &node;
    for (const Way& way : waysInto(node, segment)) {
      if (FieldTree* found = find(node[way.entry], way.next)) return found;
    }
    return nullptr;
  }

  // Removes all that the path finds, in a query too, so that nothing resurfaces. Returns whether
  // there was any.
  bool unset(FieldTree& node, size_t segment = 0) {
    std::vector<Way> ways = waysInto(node, segment);
    const bool isArray = node.open().kind == Kind::Array;
    for (size_t entry = 0; isArray && !path_.number(segment) && entry < node.size(); ++entry) {
      if (node[entry].open().kind == Kind::Map) ways.push_back({entry, segment});
    }
    bool found = false;
    for (const auto [entry, next] : ways) {
      found |= next == path_.size() || unset(node[entry], next);
      if (next < path_.size()) continue;
      // The later elements keep their positions.
      if (isArray) node[entry] = FieldTree(kNullItem);
      else node.remove(entry);
    }
    return found;
  }

  // Puts `value` at the path, making the maps that it lacks on the way.
  void set(FieldTree& node, ByteView value, size_t segment = 0) {
    if (segment == path_.size()) {
      node = FieldTree(value);
      return;
    }
    const std::vector<Way> ways = waysInto(node, segment);
    if (ways.empty()) return add(node, value, segment);

    const auto leadsThere = [&](const Way& way) {
      return find(node[way.entry], way.next) != nullptr;
    };
    const auto found = std::ranges::find_if(ways, leadsThere);
    const Way chosen = found != ways.end() ? *found : ways.front();
    // A later copy of the key would keep the old value.
    for (const Way& way : ways) {
      if (way.entry != chosen.entry && way.next == chosen.next && leadsThere(way))
        node.remove(way.entry);
    }
    set(node[chosen.entry], value, chosen.next);
  }

 private:
  // An entry that the path may lead through, and the segment at which it goes on there.
  struct Way {
    size_t entry;
    size_t next;
  };

  // In order of precedence.
  std::vector<Way> waysInto(FieldTree& node, size_t segment) const {
    const Value& value = node.open();
    std::vector<Way> ways;
    if (!value.isContainer()) return ways;
    if (value.arrangement != Arrangement::Plain) {
      if (path_.number(segment)) refuse(value, segment);
      return ways;
    }
    Buffer wanted;
    std::vector<size_t> entries;
    const auto offerKey = [&](const Scalar& key, size_t next) {
      wanted.clear();
      entries.clear();
      appendScalar(wanted, key);
      node.findKey(Key(wanted.view()), entries);
      for (const size_t entry : entries) ways.push_back({entry, next});
    };
    const bool isMap = value.kind == Kind::Map;
    const auto count = static_cast<int64_t>(node.size());
    path_.tryKeys(
        segment,
        [&](std::string_view name, size_t next) {
          if (isMap) offerKey(Scalar::text(asBytes(name)), next);
          return false;
        },
        [&](int64_t number, size_t next) {
          if (isMap) offerKey(Scalar::signedInteger(number), next);
          else if (number >= -count && number < count)
            ways.push_back({static_cast<size_t>(number < 0 ? number + count : number), next});
          return false;
        });
    return ways;
  }

  void add(FieldTree& map, ByteView value, size_t first) {
    if (map.open().kind != Kind::Map) refuse(map.open(), first);
    Buffer& entry = made_.emplace_back();
    appendText(entry, path_.name(first, first + 1));
    const size_t keyBytes = entry.size();
    for (size_t segment = first + 1; segment < path_.size(); ++segment) {
      appendHead(entry, Kind::Map, 1);
      appendText(entry, path_.name(segment, segment + 1));
    }
    entry.append(value);
    map.add(entry.view().first(keyBytes), entry.view().subspan(keyBytes));
  }

  [[noreturn]] void refuse(const Value& container, size_t segment) const {
    const std::string holder =
        segment == 0 ? "the record" : '"' + std::string(path_.name(0, segment)) + '"';
    const char* flaw = container.kind != Kind::Array ? " is not a map"
                       : container.arrangement == Arrangement::Plain
                           ? " is an array with no such position"
                           : " is a typed array";
    throw Error(code::kWrongType, "the field \"" + std::string(path_.name(0, path_.size())) +
                                      "\" cannot be changed, since " + holder + flaw);
  }

  const Path& path_;
  std::deque<Buffer>& made_;
};

Buffer bytesOf(const FieldTree& value) {
  Buffer bytes;
  value.write(bytes);
  return bytes;
}

Path fieldPath(std::string_view text) {
  Path path(text);
  if (path.size() == 0 || path.size() > FieldSet::kMaxSegments)
    throw Error(code::kInvalidArgument, "the path of a field to change has 1 to 64 segments");
  return path;
}

[[noreturn]] void refuseRename(const Path& from, const Path& to) {
  throw Error(code::kDuplicateKey,
              "a record has both \"" + std::string(from.name(0, from.size())) + "\" and \"" +
                  std::string(to.name(0, to.size())) +
                  "\", so renaming would lose a value; unset one of them first");
}

}  // namespace

void FieldEditor::set(std::string_view path, ByteView value) {
  edits_.push_back({{}, fieldPath(path), Buffer(value)});
}

void FieldEditor::unset(std::string_view path) { edits_.push_back({fieldPath(path), {}, {}}); }

void FieldEditor::rename(std::string_view from, std::string_view to) {
  edits_.push_back({fieldPath(from), fieldPath(to), {}});
}

void FieldEditor::apply(Buffer& record) {
  FieldTree root(record.view());
  std::deque<Buffer> made;
  for (const auto& [from, to, given] : edits_) {
    ByteView value = given.view();
    if (from) {
      Walk source(*from, made);
      const FieldTree* moved = to ? source.find(root) : nullptr;
      if (moved != nullptr) value = made.emplace_back(bytesOf(*moved)).view();
      if (!source.unset(root) || !to) continue;
      if (moved == nullptr)
        throw Error(code::kWrongType, "a field in each element of an array cannot be renamed");
      const FieldTree* taken = Walk(*to, made).find(root);
      if (taken != nullptr && asText(bytesOf(*taken).view()) != asText(value))
        refuseRename(*from, *to);
    }
    if (to) Walk(*to, made).set(root, value);
  }
  edited_.clear();
  root.write(edited_);
  std::swap(record, edited_);
}

}  // namespace cborseek
