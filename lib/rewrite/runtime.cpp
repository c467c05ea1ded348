#include "lib/rewrite/runtime.h"

#include <llvm/ADT/iterator_range.h>

#include "lib/source/directives.h"

namespace opferry {

Runtime::Runtime(const Target& target, const fs::path& data_dir) {
  for (const std::string& folder : target.runtime_folders) {
    for (auto& [path, bytes] : bundled_files(data_dir, "runtime/" + folder)) {
      files_.insert_or_assign(path, std::move(bytes));
    }
  }
  for (const auto& [path, bytes] : files_) {
    const bool is_source = path.ends_with(".cpp") || path.ends_with(".cu");
    if (!is_source && !path.ends_with(".h") && !path.ends_with(".cuh")) continue;
    // A source file goes wherever the header of its name does.
    if (is_source) includes_.emplace(fs::path(path).replace_extension(".h"), Edge{path, true});
    const Directives directives = scan_directives(SourceText(bytes));
    for (const Include& include : directives.includes) {
      includes_.emplace(path,
                        Edge{include.header, directives.branch_at(include.name.begin) != nullptr});
    }
  }
}

std::set<std::string> Runtime::needed_by_source(const std::string& text) const {
  std::set<std::string> needed;
  for (const Include& include : scan_directives(SourceText(text)).includes) {
    needed.merge(closure(include.header, true));
  }
  return needed;
}

std::set<std::string> Runtime::closure(const std::string& header, bool follow_conditional) const {
  std::set<std::string> found = {header};
  for (std::vector<std::string> pending = {header}; !pending.empty();) {
    const auto edges = includes_.equal_range(pending.back());
    pending.pop_back();
    for (const auto& [from, edge] : llvm::make_range(edges)) {
      if ((follow_conditional || !edge.conditional) && found.insert(edge.header).second) {
        pending.push_back(edge.header);
      }
    }
  }
  return found;
}

}  // namespace opferry
