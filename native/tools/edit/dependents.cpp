#include "tools/edit/dependents.hpp"

#include "cbor/resolve/dictionary.hpp"
#include "cbor/resolve/references.hpp"
#include "cbor/wire/skipper.hpp"
#include "cbor/wire/tags.hpp"

namespace cborseek {

Dependents findDependents(Reader& in, Span span, bool inNamespace) {
  Dependents found;
  forEachHead(in, span, [&](uint64_t offset, const Head& head) {
    const uint64_t content = offset + head.size;
    if (head.indefinite) {
      found.indefinite = true;
    } else if (head.isString()) {
      if (inNamespace && head.argument >= leastNumberedLength(0)) found.strings.push_back(offset);
    } else if (head.isTag(tag::kStringRef) || head.isTag(tag::kStringSpace)) {
      found.references = true;
    } else if (head.isTag(tag::kShapedMap)) {
      const Head array = readHead(in, content);
      found.keySets |= array.isDefinite(Kind::Array) && array.argument != 0 &&
                       readHead(in, content + array.size).kind == Kind::Array;
    } else if (head.isTag(tag::kRecordDefinition) || head.isTag(tag::kRecordDefinitions) ||
               head.isTag(tag::kOldRecordDefinition)) {
      found.records |= isRecordDefinition(in, content);
    }
  });
  return found;
}

bool opensNamespace(Reader& in, Place place, const Value& container) {
  bool opens = false;
  forEachHead(in, {place.offset, container.head}, [&](uint64_t /*offset*/, const Head& head) {
    opens |= head.isTag(tag::kStringSpace);
  });
  return opens;
}

}  // namespace cborseek
