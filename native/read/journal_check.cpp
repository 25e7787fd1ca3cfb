#include "read/journal_check.hpp"

#include "cbor/value/fields.hpp"

namespace cborseek {
namespace {

// Whether the last bytes have the keys of an operation.
bool endsAsJournal(Reader& in, Span data) {
  constexpr uint64_t kReach = uint64_t{64} << 10;
  const uint64_t length = std::min(data.size(), kReach);
  const std::string_view tail = asText(in.read(data.end - length, length));
  return tail.find("\x62op") != std::string_view::npos &&
         tail.find("\x64path") != std::string_view::npos;
}

bool isPatch(Resolver& resolver, uint64_t item) {
  FieldSet wanted;
  const std::array fields{wanted.add("/0/op"), wanted.add("/0/path")};
  FieldReader reader(wanted);
  resolver.enter(item);
  reader.look(resolver, {item});
  return resolver.resolve({item}).kind == Kind::Array &&
         std::ranges::none_of(fields,
                              [&](size_t field) { return reader.find(field).places.empty(); });
}

}  // namespace

void refuseJournal(const Snapshot& document) {
  const Span data = document.data();
  uint64_t second = 0;
  try {
    const StableSource stable(document.content(), 0);
    Reader peek(stable);
    const Checkpoint* checkpoint = document.checkpoint();
    const bool several = document.frame() && document.indexed()
                             ? document.items().known() > 1
                             : (checkpoint != nullptr && checkpoint->positions().count() > 1) ||
                                   endsAsJournal(peek, data);
    if (!several) return;
    Resolver resolver = document.resolver();
    second = skip(resolver.reader(), document.nodes(), data.begin);
    if (second == data.end || !isPatch(resolver, second)) return;
  } catch (const Error& error) {
    if (error.code == code::kDamaged || error.code == code::kFileChanged) throw;
    return;
  }
  fail(code::kTrailingData, "patches follow this document; `openJournal` reads it with them",
       second);
}

}  // namespace cborseek
