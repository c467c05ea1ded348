#include "opferry/convert.h"

#include <llvm/ADT/STLExtras.h>

#include "lib/bundle/bundle.h"
#include "lib/decide/decided_project.h"
#include "lib/discover/discovery.h"
#include "lib/driver/cpp_files.h"
#include "lib/driver/inline_sources.h"
#include "lib/driver/session.h"
#include "lib/merge/origins.h"
#include "lib/merge/runtime_copy.h"
#include "lib/python/python_files.h"
#include "lib/rewrite/file_conversion.h"
#include "lib/rewrite/includes.h"
#include "opferry/error.h"

namespace opferry {

struct Analysis::State {
  /// `keepers` may be null.
  State(Options given, const Equipment& equipment, Keepers* keepers);

  const Project& project() const { return decided->project; }
  void announce(Progress::Stage stage) const {
    if (options.on_progress) options.on_progress({.total = 1, .stage = stage});
  }
  void carry_out(const Cache& cache);
  std::vector<FileChange> fix_python(const Finding& finding) const;

  Options options;
  std::shared_ptr<const LoadedTarget> loaded;
  std::optional<DecidedProject> decided;
  std::optional<PythonFiles> python;
  InlineResults inlined;
  Conversion conversion;
};

Analysis::State::State(Options given, const Equipment& equipment, Keepers* keepers)
    : options(std::move(given)), loaded(equipment.loaded) {
  const auto& [target, runtime, rules] = *loaded;
  const Cache& cache = equipment.cache;
  announce(Progress::Stage::kDiscovering);
  const OriginFinder origins =
      options.in_place ? origin_finder(target, options.assume_upstream) : nullptr;
  decided.emplace(options, target, rules, runtime, cache, std::vector<fs::path>(), origins,
                  keepers);
  if (!options.root.empty() && !decided->headers_lacking_includer.empty()) {
    const std::vector<fs::path> context =
        find_includers(decided->headers_lacking_includer, project().root());
    if (!context.empty())
      decided.emplace(options, target, rules, runtime, cache, context, origins, keepers);
  }
  carry_out(cache);
  if (options.cancel.stop_requested()) throw Cancelled();
}

void Analysis::State::carry_out(const Cache& cache) {
  const auto& [target, runtime, rules] = *loaded;
  const TargetData data = {target, rules, runtime};
  Bundle bundle(runtime);
  announce(Progress::Stage::kConvertingScripts);
  python.emplace(project(), target, rules);
  inlined =
      convert_inline_sources(python->find_inline_sources(cache), options, data, cache, bundle);
  PythonConversion scripts = python->convert(inlined, cache);
  for (const std::string& file : scripts.runtime_files) bundle.add_file(file);
  conversion = {.root = project().root(),
                .files = project().files(),
                .changes = std::move(scripts.changes),
                .findings = std::move(scripts.findings),
                .notes = std::move(scripts.notes),
                .suppressed = scripts.suppressed,
                .modules = std::move(scripts.modules)};
  announce(Progress::Stage::kRewriting);
  convert_cpp_files(*decided, data, cache, bundle, conversion);
}

std::vector<FileChange> Analysis::State::fix_python(const Finding& finding) const {
  const auto whole =
      std::ranges::find(conversion.changes, fs::path(finding.file), &FileChange::path);
  if (whole == conversion.changes.end() || !whole->before) return {};
  const Cache cache(options.cache_dir, options.cache_bytes);
  PythonConversion fixed = python->fix(finding, *whole->before, inlined, cache);
  if (fixed.changes.empty()) return {};

  Bundle bundle(loaded->runtime);
  for (const std::string& file : fixed.runtime_files) bundle.add_file(file);
  if (const auto sources = inlined.find(finding.file); sources != inlined.end()) {
    for (const auto& [name, text] : sources->second.changed) bundle.add_includes_of(text);
  }
  // Ahead of the file itself come the helpers that were written for it.
  std::ranges::stable_partition(
      fixed.changes, [&](const FileChange& change) { return change.path != finding.file; });
  return with_runtime(project(), std::move(bundle), std::move(fixed.changes)).changes;
}

Analysis::Analysis(Options options) {
  const Equipment equipment(options);
  state_ = std::make_unique<const State>(std::move(options), equipment, nullptr);
}

Analysis::Analysis(Options options, Session& session) {
  const std::shared_ptr<const Equipment> equipment = session.state_->equipment_for(options);
  state_ =
      std::make_unique<const State>(std::move(options), *equipment, &session.state_->keepers());
}

Analysis::Analysis(Analysis&&) noexcept = default;
Analysis& Analysis::operator=(Analysis&&) noexcept = default;
Analysis::~Analysis() = default;

const Conversion& Analysis::conversion() const { return state_->conversion; }

std::vector<FileChange> Analysis::fix(const Finding& finding) const {
  if (finding.status >= Status::kUnsupported) return {};
  if (is_python_name(finding.file)) return state_->fix_python(finding);
  const Project& project = state_->project();
  const std::optional<FileId> id = project.find(project.root() / finding.file);
  if (!id) return {};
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
                   plan_includes(project, *id, selection, state_->loaded->runtime), {}, false)
          .text;
  Bundle bundle(state_->loaded->runtime);
  bundle.add_includes_of(text);
  return with_runtime(project, std::move(bundle), {{file.path, file.text.bytes(), std::move(text)}})
      .changes;
}

Conversion convert(const Options& options) { return Analysis(options).conversion(); }

}  // namespace opferry
