#include "tools/edit/field_editor.hpp"

#include "cbor/resolve/children.hpp"
#include "cbor/value/fields.hpp"

namespace cborseek {
namespace {

// One path in one record that stands alone.
class Walk {
 public:
  Walk(ByteView record, const Path& path)
      : record_(record), resolver_(record, {.maxDepth = kDepthCeiling}), path_(path) {}

  // What a cursor finds.
  std::optional<ByteView> find(uint64_t at = 0, size_t segment = 0) {
    if (segment == path_.size()) return bytesOf({at, endOf(at)});
    const Container container = enter(at, segment);
    for (const Way& way : container.ways) {
      if (const auto found = find(container.entries[way.entry].value.begin, way.next)) return found;
    }
    return {};
  }

  // Copies the value less all that the path finds, in a query too, so that nothing resurfaces.
  void unset(Buffer& out, uint64_t at = 0, size_t segment = 0) {
    const Resolver::Level level(*resolver_, at);
    Container container = enter(at, segment);
    const bool isArray = container.value.kind == Kind::Array;
    if (isArray && !path_.number(segment)) {
      for (size_t entry = 0; entry < container.entries.size(); ++entry) {
        if (open(container.entries[entry].value.begin).kind == Kind::Map)
          container.ways.push_back({entry, segment});
      }
    }
    for (const auto [number, next] : container.ways) {
      Entry& entry = container.entries[number];
      Buffer& replacement = entry.replacement.emplace();
      if (next < path_.size()) unset(replacement, entry.value.begin, next);
      // The later elements keep their positions.
      else if (isArray) appendScalar(replacement, Scalar());
    }
    write(container, {}, out);
  }

  // Copies the value with `value` at the path, making the maps that it lacks on the way.
  void set(ByteView value, Buffer& out, uint64_t at = 0, size_t segment = 0) {
    if (segment == path_.size()) return out.append(value);
    Container container = enter(at, segment);
    if (container.ways.empty()) {
      if (container.value.kind != Kind::Map) refuse(container.value, segment);
      return write(container, newEntry(value, segment).view(), out);
    }

    const auto leadsThere = [&](const Way& way) {
      return find(container.entries[way.entry].value.begin, way.next).has_value();
    };
    const auto found = std::ranges::find_if(container.ways, leadsThere);
    const Way chosen = found != container.ways.end() ? *found : container.ways.front();
    // A later copy of the key would keep the old value.
    for (const Way& way : container.ways) {
      if (way.next == chosen.next && leadsThere(way))
        container.entries[way.entry].replacement.emplace();
    }
    Entry& entry = container.entries[chosen.entry];
    set(value, entry.replacement.emplace(), entry.value.begin, chosen.next);
    write(container, {}, out);
  }

 private:
  struct Entry {
    // Of the key, if it has one.
    uint64_t begin;
    Span value;
    // Empty if the entry goes.
    std::optional<Buffer> replacement{};
  };

  // An entry that the path may lead through, and the segment at which it goes on there.
  struct Way {
    size_t entry;
    size_t next;
  };

  // Any other value has no entries.
  struct Container {
    Span whole;
    Value value;
    std::vector<Entry> entries{};
    // In order of precedence.
    std::vector<Way> ways{};
  };

  ByteView bytesOf(Span span) const { return record_.subspan(span.begin, span.size()); }
  uint64_t endOf(uint64_t at) { return skip(resolver_->reader(), at); }
  Value open(uint64_t at) { return resolver_->open(resolver_->resolve({at})); }

  Container enter(uint64_t at, size_t segment) {
    Container container{{at, endOf(at)}, open(at)};
    const Value& value = container.value;
    if (!value.isContainer()) return container;
    if (value.arrangement != Arrangement::Plain) {
      if (path_.number(segment)) refuse(value, segment);
      return container;
    }
    for (Children children(*resolver_, value); children.next();) {
      const uint64_t begin = children.offset();
      if (value.kind == Kind::Map) children.key();
      const uint64_t valueAt = children.offset();
      children.skipValue();
      container.entries.push_back({begin, {valueAt, children.offset()}});
    }
    findWays(container, segment);
    return container;
  }

  void findWays(Container& container, size_t segment) {
    const auto count = static_cast<int64_t>(container.entries.size());
    Buffer wanted;
    const auto offerKey = [&](size_t next) {
      for (const KeyMatch match : {KeyMatch::Exact, KeyMatch::Keyword}) {
        for (size_t entry = 0; entry < container.entries.size(); ++entry) {
          uint64_t at = container.entries[entry].begin;
          if (matchOf(resolver_->key(at), Key(wanted.view())) == match)
            container.ways.push_back({entry, next});
        }
      }
      wanted.clear();
    };
    const bool isMap = container.value.kind == Kind::Map;
    path_.tryKeys(
        segment,
        [&](std::string_view name, size_t next) {
          if (!isMap) return false;
          appendText(wanted, name);
          offerKey(next);
          return false;
        },
        [&](int64_t number, size_t next) {
          if (isMap) {
            appendScalar(wanted, Scalar::signedInteger(number));
            offerKey(next);
          } else if (number >= -count && number < count) {
            container.ways.push_back(
                {static_cast<size_t>(number < 0 ? number + count : number), next});
          }
          return false;
        });
  }

  Buffer newEntry(ByteView value, size_t first) const {
    Buffer entry;
    for (size_t segment = first; segment < path_.size(); ++segment) {
      if (segment != first) appendHead(entry, Kind::Map, 1);
      appendText(entry, path_.name(segment, segment + 1));
    }
    entry.append(value);
    return entry;
  }

  void write(const Container& container, ByteView added, Buffer& out) const {
    const auto& [whole, value, entries, ways] = container;
    if (ways.empty() && added.empty()) return out.append(bytesOf(whole));
    const auto stays = [](const Entry& entry) {
      return !entry.replacement || !entry.replacement->empty();
    };
    const uint64_t count =
        static_cast<uint64_t>(std::ranges::count_if(entries, stays)) + (added.empty() ? 0 : 1);
    const bool keepsHead = value.indefinite || count == value.argument;
    out.append(bytesOf({whole.begin, keepsHead ? value.body : value.head}));
    if (!keepsHead) appendHead(out, value.kind, count);
    for (const Entry& entry : entries) {
      if (!stays(entry)) continue;
      out.append(bytesOf({entry.begin, entry.value.begin}));
      out.append(entry.replacement ? entry.replacement->view() : bytesOf(entry.value));
    }
    out.append(added);
    out.append(bytesOf({entries.empty() ? value.body : entries.back().value.end, whole.end}));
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

  ByteView record_;
  BytesResolver resolver_;
  const Path& path_;
};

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
  const auto keepEdited = [&] {
    std::swap(record, edited_);
    edited_.clear();
  };
  for (auto& [from, to, value] : edits_) {
    edited_.clear();
    if (from) {
      Walk walk(record.view(), *from);
      walk.unset(edited_);
      if (to) {
        const std::optional<ByteView> moved = walk.find();
        if (!moved && edited_.size() == record.size()) continue;
        if (!moved)
          throw Error(code::kWrongType, "a field in each element of an array cannot be renamed");
        value = Buffer(*moved);
      }
      keepEdited();
    }
    if (from && to) {
      const std::optional<ByteView> taken = Walk(record.view(), *to).find();
      if (taken && asText(*taken) != asText(value.view())) refuseRename(*from, *to);
    }
    if (to) {
      Walk(record.view(), *to).set(value.view(), edited_);
      keepEdited();
    }
  }
}

}  // namespace cborseek
