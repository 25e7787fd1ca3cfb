#include "outputs/outputs.hpp"

#include "formats/arrow/column_sink.hpp"
#include "formats/print/text_sink.hpp"
#include "query/groups/group_sink.hpp"

namespace cborseek {
namespace {

arrow::ColumnType columnTypeOf(const Spec& spec) {
  arrow::ColumnType type{spec["name"].text(),
                         spec["kind"].named<arrow::ColumnType::Kind>(
                             {"boolean", "signed", "unsigned", "float", "timestamp", "decimal",
                              "text", "bytes", "json", "list", "struct"}),
                         static_cast<unsigned>(spec["width"].integer()),
                         static_cast<unsigned>(spec["scale"].integer())};
  for (const Spec& child : spec["children"].list()) type.children.push_back(columnTypeOf(child));
  return type;
}

// Reads the projection's fields and keeps nothing, for a watch to see them.
class NoSink final : public Sink {
 public:
  explicit NoSink(FieldSet fields) : fields_(std::move(fields)) {}

  const FieldSet& fields() const override { return fields_; }
  std::unique_ptr<Intake> intake() override { return std::make_unique<NoIntake>(); }

 private:
  struct NoIntake final : Intake {
    std::optional<Row> take(Vectors& /*matches*/) override { return {}; }
  };

  FieldSet fields_;
};

}  // namespace

std::unique_ptr<Sink> makeSink(const Request& request, const Projection& projection) {
  const Spec& output = request.output;
  const std::string name = output["name"].text();
  if (name == "groups") return std::make_unique<GroupSink>(aggregationOf(request));
  if (name == "columns")
    return std::make_unique<arrow::ColumnSink>(projection, columnTypeOf(output["type"]),
                                               request.rules.times);
  if (name == "text") return std::make_unique<print::TextSink>(projection, printOptionsOf(output));
  if (name == "header") return std::make_unique<print::HeaderSink>(projection);
  if (name == "profile")
    return std::make_unique<ProfileSink>(
        projection, scopeOf(output["scope"]),
        output["stored"].flag() ? ProfileSink::Wanted::Stored : ProfileSink::Wanted::Everything);
  if (name == "nothing") return std::make_unique<NoSink>(projection.fields);
  throw std::logic_error("a request has the unknown output " + name);
}

print::PrintOptions printOptionsOf(const Spec& spec) {
  return {.format = spec["format"].named<print::Format>(
              {"ndjson", "diag", "cbor", "csv", "table", "pretty", "raw"}),
          .replaceInvalidUtf8 = spec["replace"].flag(),
          .columns = spec["columns"].texts(),
          .flattens = spec["flattens"].flag(),
          .escapeFormulas = spec["escapeFormulas"].flag(),
          .colours = spec["colors"].flag(),
          .highlight = spec["highlight"].text(),
          .rules = valueRulesOf(spec["rules"])};
}

Profile::Scope scopeOf(const Spec& spec) {
  const auto most = [&](std::string_view key) {
    return spec[key] ? spec[key].integer() : UINT64_MAX;
  };
  return {.paths = most("paths"),
          .columns = most("columns"),
          .members = most("members"),
          .depth = static_cast<unsigned>(spec["depth"].integer()),
          .elements = most("elements"),
          .exampleBytes = spec["exampleBytes"].integer()};
}

}  // namespace cborseek
