#include "opferry/convert.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

#include "lib/base/codes.h"
#include "lib/bundle/bundle.h"
#include "lib/decide/decided_project.h"
#include "lib/decide/flag_uses.h"
#include "lib/discover/discovery.h"
#include "lib/python/python_files.h"
#include "lib/python/python_imports.h"
#include "lib/rewrite/file_conversion.h"
#include "lib/rewrite/includes.h"
#include "lib/source/suppressions.h"
#include "lib/verify/verify.h"
#include "opferry/error.h"

namespace opferry {

struct Analysis::State {
  explicit State(Options given);

  const Project& project() const { return decided->project; }
  void carry_out(const Cache& cache);
  std::vector<Suppressions> drop_suppressed_decisions();
  void add_findings(const SourceFile& file, std::vector<Finding> findings,
                    Suppressions& suppressions);

  Options options;
  Target target;
  RuntimeFiles runtime;
  std::optional<RuleTable> rules;
  std::optional<DecidedProject> decided;
  Conversion conversion;
};

Analysis::State::State(Options given)
    : options(std::move(given)),
      target(find_target(options.rules)),
      runtime(target, options.rules.data_dir) {
  const Cache cache(options.cache_dir, options.cache_bytes);
  rules = RuleTable::load(target, options.rules, &cache);
  decided.emplace(options, target, *rules, runtime, cache, std::vector<fs::path>());
  if (!options.root.empty() && !decided->headers_lacking_includer.empty()) {
    const std::vector<fs::path> context =
        find_includers(decided->headers_lacking_includer, project().root());
    if (!context.empty()) decided.emplace(options, target, *rules, runtime, cache, context);
  }
  carry_out(cache);
  if (options.cancel.stop_requested()) throw Cancelled();
}

void Analysis::State::carry_out(const Cache& cache) {
  PythonConversion scripts = convert_python_files(project(), options, target, *rules, cache);
  conversion = {.root = project().root(),
                .files = project().files(),
                .findings = std::move(scripts.findings),
                .notes = std::move(scripts.notes),
                .suppressed = scripts.suppressed};
  std::vector<FileChange> changes = std::move(scripts.changes);
  Bundle bundle(runtime);
  for (const std::string& file : scripts.runtime_files) bundle.add_file(file);
  std::vector<Suppressions> suppressions = drop_suppressed_decisions();
  for (const SourceFile& file : project().sources()) reconcile(file, decided->decisions[file.id]);
  std::map<FileId, Rendering> drafts;

  for (const SourceFile& file : project().sources()) {
    if (file.is_library || file.is_context) continue;
    FileConversion converted =
        convert_file(project(), file, decided->decisions[file.id],
                     plan_includes(project(), file.id, decided->decisions, runtime),
                     decided->problems[file.id], options.report_implicit);
    bundle.add_includes_of(converted.text);
    llvm::append_range(converted.findings, find_python_imports(file, *rules));
    add_findings(file, std::move(converted.findings), suppressions[file.id]);
    if (converted.text != file.text.bytes()) {
      changes.push_back({file.path, file.text.bytes(), std::move(converted.text)});
    }
    if (options.verify) drafts.emplace(file.id, std::move(converted.draft));
  }
  llvm::sort(changes, [](const FileChange& a, const FileChange& b) { return a.path < b.path; });
  conversion.changes = bundle.changes_to(project());
  llvm::move(changes, std::back_inserter(conversion.changes));

  // Only where code did not parse does it matter what the reader of the build missed.
  if (llvm::is_contained(llvm::map_range(conversion.findings, std::mem_fn(&Finding::code)),
                         codes::kParseError))
    llvm::append_range(conversion.notes, project().build().gaps());
  llvm::append_range(conversion.findings, torch_names_in_flags(project()));
  if (options.verify && decided->frontend)
    llvm::append_range(conversion.findings, verify(*decided, runtime, conversion, drafts));
  llvm::stable_sort(conversion.findings, [](const Finding& a, const Finding& b) {
    return std::tie(a.file, a.line, a.column) < std::tie(b.file, b.line, b.column);
  });
}

std::vector<Suppressions> Analysis::State::drop_suppressed_decisions() {
  std::vector<Suppressions> by_file;
  for (const SourceFile& file : project().sources()) {
    Suppressions& suppressions = by_file.emplace_back(file.text);
    std::erase_if(decided->decisions[file.id], [&](const Decision& decision) {
      if (file.is_context) return true;
      const bool is_off = suppressions.take(file.text.line_number(decision.name.begin));
      conversion.suppressed += is_off && (!decision.implicit || decision.needs_work()) ? 1 : 0;
      return is_off;
    });
  }
  return by_file;
}

void Analysis::State::add_findings(const SourceFile& file, std::vector<Finding> findings,
                                   Suppressions& suppressions) {
  conversion.suppressed += std::erase_if(
      findings, [&](const Finding& finding) { return suppressions.take(finding.line); });
  llvm::move(findings, std::back_inserter(conversion.findings));
  for (const auto& [line, text] : suppressions.remarks()) {
    conversion.notes.push_back(fmt::format("{}:{}: {}", file.path.string(), line, text));
  }
}

Analysis::Analysis(Options options) : state_(std::make_unique<const State>(std::move(options))) {}
Analysis::Analysis(Analysis&&) noexcept = default;
Analysis& Analysis::operator=(Analysis&&) noexcept = default;
Analysis::~Analysis() = default;

const Conversion& Analysis::conversion() const { return state_->conversion; }

std::vector<FileChange> Analysis::fix(const Finding& finding) const {
  const Project& project = state_->project();
  const std::optional<FileId> id = project.find(project.root() / finding.file);
  if (!id || finding.status >= Status::kUnsupported) return {};
  const SourceFile& file = project[*id];
  const std::vector<Decision>& all = state_->decided->decisions[*id];

  const auto chosen = llvm::find_if(all, [&](const Decision& decision) {
    return decision.reported().begin == finding.offset && decision.api == finding.api;
  });
  if (chosen == all.end() || !chosen->needs_work()) return {};

  const Span extent = chosen->rewrite ? chosen->rewrite->span : chosen->whole;
  std::vector<std::vector<Decision>> selection(project.sources().size());
  llvm::copy_if(all, std::back_inserter(selection[*id]), [&](const Decision& decision) {
    return &decision == &*chosen ||
           (decision.status < Status::kUnsupported && extent.contains(decision.whole));
  });
  std::string text =
      convert_file(project, file, selection[*id],
                   plan_includes(project, *id, selection, state_->runtime), {}, false)
          .text;
  Bundle bundle(state_->runtime);
  bundle.add_includes_of(text);
  std::vector<FileChange> changes = bundle.changes_to(project);
  changes.push_back({file.path, file.text.bytes(), std::move(text)});
  return changes;
}

Conversion convert(const Options& options) { return Analysis(options).conversion(); }

}  // namespace opferry
