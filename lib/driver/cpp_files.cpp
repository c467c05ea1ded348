#include "lib/driver/cpp_files.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

#include "lib/base/codes.h"
#include "lib/decide/flag_uses.h"
#include "lib/driver/unknown_shapes.h"
#include "lib/merge/in_place.h"
#include "lib/merge/runtime_copy.h"
#include "lib/python/python_imports.h"
#include "lib/rewrite/file_conversion.h"
#include "lib/rewrite/includes.h"
#include "lib/source/suppressions.h"
#include "lib/verify/verify.h"

namespace opferry {
namespace {

std::vector<Suppressions> drop_suppressed_decisions(DecidedProject& decided,
                                                    Conversion& conversion) {
  std::vector<Suppressions> by_file;
  for (const SourceFile& file : decided.project.sources()) {
    Suppressions& suppressions = by_file.emplace_back(file.text);
    std::erase_if(decided.decisions[file.id], [&](const Decision& decision) {
      if (file.is_context) return true;
      const bool is_off = suppressions.take(file.text.line_number(decision.name.begin));
      conversion.suppressed += is_off && (!decision.implicit || decision.needs_work()) ? 1 : 0;
      return is_off;
    });
  }
  return by_file;
}

void add_findings(const SourceFile& file, std::vector<Finding> findings, Suppressions& suppressions,
                  Conversion& conversion) {
  conversion.suppressed += std::erase_if(
      findings, [&](const Finding& finding) { return suppressions.take(finding.line); });
  llvm::move(findings, std::back_inserter(conversion.findings));
  for (const auto& [line, text] : suppressions.remarks()) {
    conversion.notes.push_back(fmt::format("{}:{}: {}", file.path.string(), line, text));
  }
}

}  // namespace

void convert_cpp_files(DecidedProject& decided, const TargetData& data, const Cache& cache,
                       Bundle& bundle, Conversion& conversion) {
  const Project& project = decided.project;
  const Options& options = project.options();
  std::vector<FileChange> changes = std::move(conversion.changes);
  std::vector<Suppressions> suppressions = drop_suppressed_decisions(decided, conversion);
  for (const SourceFile& file : project.sources()) reconcile(file, decided.decisions[file.id]);
  std::map<FileId, Rendering> drafts;
  std::map<FileId, std::vector<Finding>> unknown_shapes;
  if (data.runtime.files().contains("twins.py")) unknown_shapes = find_unknown_shapes(project);

  for (const SourceFile& file : project.sources()) {
    if (file.is_library || file.is_context) continue;
    FileConversion converted =
        convert_file(project, file, decided.decisions[file.id],
                     plan_includes(project, file.id, decided.decisions, data.runtime),
                     decided.problems[file.id], options.report_implicit);
    bundle.add_includes_of(converted.text);
    if (data.target.converts_python)
      llvm::append_range(converted.findings, find_python_imports(file, data.rules));
    if (converted.text != file.text.bytes())  // Said once, and not of what is ported already.
      llvm::append_range(converted.findings, unknown_shapes[file.id]);
    add_findings(file, std::move(converted.findings), suppressions[file.id], conversion);
    if (converted.text != file.text.bytes()) {
      changes.push_back({file.path, file.text.bytes(), std::move(converted.text)});
    }
    if (options.verify) drafts.emplace(file.id, std::move(converted.draft));
  }
  llvm::sort(changes, [](const FileChange& a, const FileChange& b) { return a.path < b.path; });
  ChangesWithRuntime all = with_runtime(project, bundle, std::move(changes));
  conversion.changes = std::move(all.changes);
  llvm::append_range(conversion.notes, all.notes);
  if (options.in_place) {
    confine_to_project(project, conversion);
    report_conflicts(project, conversion);
  }

  // Only where code did not parse does it matter what the reader of the build missed.
  if (llvm::is_contained(llvm::map_range(conversion.findings, std::mem_fn(&Finding::code)),
                         codes::kParseError))
    llvm::append_range(conversion.notes, project.build().gaps());
  llvm::append_range(conversion.findings, torch_names_in_flags(project));
  if (options.verify && decided.frontend)
    llvm::append_range(conversion.findings,
                       verify(decided, data.runtime, conversion, drafts, cache));
  llvm::stable_sort(conversion.findings, [](const Finding& a, const Finding& b) {
    return std::tie(a.file, a.line, a.column) < std::tie(b.file, b.line, b.column);
  });
}

}  // namespace opferry
