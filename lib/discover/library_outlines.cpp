#include "lib/discover/library_outlines.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

#include "lib/cache/cache.h"
#include "lib/discover/source_limits.h"
#include "lib/discover/third_party.h"

namespace opferry {

std::optional<std::string> outline_of(std::string bytes) {
  if (find_refusal(bytes)) return "";
  const SourceText text(std::move(bytes));
  const Directives directives = scan_directives(text);
  if (names_torch(text, directives)) return std::nullopt;

  // Each #include, #define and probe, under the conditions that it had. No other code.
  std::string outline;
  for (const Span directive : directives.all) {
    const auto macro =
        std::ranges::lower_bound(directives.macros, directive.begin, {},
                                 [](const MacroDefinition& each) { return each.directive.begin; });
    const auto is_here = [&](const Include& include) {
      return include.directive.begin == directive.begin;
    };
    const bool has_idle_body = macro != directives.macros.end() &&
                               macro->directive.begin == directive.begin &&
                               llvm::none_of(directives.includes, is_here);
    outline += fmt::format(
        "{}\n", text[Span{directive.begin, has_idle_body ? macro->name.end : directive.end}]);
  }
  if (has_device_code(text)) outline += "__device__\n";
  return outline;
}

LibraryOutlines::LibraryOutlines(const Cache& cache, const fs::path& root)
    : cache_(cache), name_(Cache::name("outlines", root)) {}

const std::optional<std::string>& LibraryOutlines::of(const fs::path& file) {
  if (!entries_) entries_ = cache_.find<Entries>(name_).value_or(Entries());
  Entry& entry = (*entries_)[file];
  if (const std::uint64_t state = state_of(file); state != entry.state) {
    entry = {state, outline_of(read_file(file))};
    has_changed_ = true;
  }
  return entry.outline;
}

void LibraryOutlines::save() {
  if (entries_ && std::exchange(has_changed_, false)) cache_.store(name_, *entries_, {});
}

}  // namespace opferry
