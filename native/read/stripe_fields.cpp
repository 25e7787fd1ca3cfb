#include "read/stripe_fields.hpp"

namespace cborseek {
namespace {

using PathExtent = StripePath::Extent;

// Gathers the paths that could have a role, in order of precedence.
class Candidates {
 public:
  // An empty entry stands for a path that may exist but is not listed.
  void add(std::optional<FieldSource> source) {
    if (count_ == 0) first_ = source;
    if (count_ == 0 || !source || !first_ || source->path != first_->path) ++count_;
  }

  void addSpellings(const StripeHead& stripe, const RoleName& name) {
    std::optional<FieldSource> found;
    size_t spellings = 0;
    for (const StripePath& path : stripe.paths) {
      const std::string_view text = path.text;
      if (path.extent == PathExtent::Named || text.empty() || text.size() > name.path.size() ||
          !name.isSpelled(text, 0, text.size()))
        continue;
      if (text.size() == name.path.size()) found = {.path = text, .hint = name.hint};
      if (text.size() == name.path.size()) ++spellings;
      else if (path.extent == PathExtent::Open && name.path[text.size()] == '.') spellings += 2;
    }
    if (spellings != 0) add(spellings == 1 ? found : std::nullopt);
  }

  // If the record itself is open, its odd rows are `Other` in every column, but there must be one.
  std::optional<FieldSource> result(const StripeHead& stripe) {
    if (count_ == 0 && stripe.paths[0].extent == PathExtent::Closed)
      return FieldSource{.isAbsent = true};
    if (first_) first_->isSole = count_ == 1;
    return first_;
  }

 private:
  std::optional<FieldSource> first_;
  size_t count_ = 0;
};

}  // namespace

std::optional<FieldSource> sourceIn(const StripeHead& stripe, const FieldSet& fields,
                                    size_t field) {
  const std::optional<Role> role = fields.roleOf(field);
  if (!role) {
    const std::string& path = fields.path(field);
    return stripe.lacks(path) ? FieldSource{.isAbsent = true} : FieldSource{.path = path};
  }
  const auto hasOwnScale = [](const StripePath& path) { return changesScale(path.text); };
  if (role == Role::Level && std::ranges::any_of(stripe.paths, hasOwnScale)) return {};

  Candidates candidates;
  if (const std::string& named = fields.namedPath(field); !named.empty() && !stripe.lacks(named))
    candidates.add(FieldSource{.path = named, .hint = hintOfNamed(*role, named)});
  if (fields.takesUsualNames(field)) {
    for (const RoleName& name : namesOf(*role)) candidates.addSpellings(stripe, name);
  }
  return candidates.result(stripe);
}

}  // namespace cborseek
