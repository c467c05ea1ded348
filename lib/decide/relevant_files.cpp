#include "lib/decide/relevant_files.h"

#include <llvm/ADT/STLExtras.h>

#include "lib/decide/token_evidence.h"

namespace opferry {
namespace {

using Edges = std::vector<std::vector<FileId>>;

/// Extends `marked` to all that can be reached from it.
void spread(std::vector<bool>& marked, const Edges& edges) {
  std::vector<FileId> pending;
  for (FileId id = 0; id < marked.size(); ++id) {
    if (marked[id]) pending.push_back(id);
  }
  while (!pending.empty()) {
    const std::vector<FileId>& next = edges[pending.back()];
    pending.pop_back();
    for (const FileId id : next) {
      if (!marked[id]) pending.push_back(id);
      marked[id] = true;
    }
  }
}

}  // namespace

RelevantFiles::RelevantFiles(const Project& project, const RuleTable& rules, const Target& target) {
  Edges includes(project.sources().size());
  Edges includers(project.sources().size());
  for (const SourceFile& file : project.sources()) {
    includes[file.id] = file.headers();
    for (const FileId header : includes[file.id]) includers[header].push_back(file.id);
    is_port_.push_back(llvm::any_of(file.directives.includes, [&](const Include& include) {
      return target.is_port_header(include.header);
    }));
  }
  spread(is_port_, includers);
  spread(is_port_, includes);

  for (const SourceFile& file : project.sources()) {
    const Span all = file.text.whole();
    // A header of templates or macros that nothing here includes may be meant for tensors.
    const bool is_orphan = file.is_header() && includers[file.id].empty() && !is_port_[file.id];
    // What a merge brings into a port need not name PyTorch at all.
    reaches_torch_.push_back(!file.is_library &&
                             (mentions_torch(file, all, rules) ||
                              (is_port_[file.id] && may_use_torch(file, all, rules)) ||
                              (is_orphan && calls_tensor_method(file, all, rules))));
  }
  spread(reaches_torch_, includers);
}

bool RelevantFiles::any() const { return llvm::is_contained(reaches_torch_, true); }

}  // namespace opferry
