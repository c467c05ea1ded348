// Which modules of a port can be imported is a question for python/opferry/readiness.

#include "opferry/plan.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>

#include "lib/base/codes.h"
#include "lib/base/encoding.h"
#include "lib/cache/unpacked_python.h"
#include "lib/python/engine.h"
#include "lib/report/causes.h"
#include "opferry/error.h"

namespace opferry {
namespace {

namespace json = llvm::json;

bool is_module(const fs::path& file) {
  return file.extension() == ".py" && file.filename() != "setup.py" &&
         *file.begin() != kRuntimeFolder && *file.begin() != ".." && json::isUTF8(file.native());
}

bool may_stop_an_import(const Finding& finding) {
  return (finding.status >= Status::kUnsupported || finding.code == "dependency") &&
         is_module(finding.file);
}

/// The findings that have a say in whether a module can be imported, by their files.
json::Object findings_in_modules(const Conversion& conversion, const RuleTable& rules) {
  // The import of a package that only has a caveat succeeds.
  std::set<std::string> harmless;
  for (const Rule& rule : rules.rules()) {
    if (rule.status() != Status::kUnsupported) harmless.insert(rule.id);
  }
  json::Object by_file;
  for (const Finding& finding : conversion.findings) {
    const bool is_open = finding.code == "delegated" || finding.code == codes::kPortedByHand;
    if (!may_stop_an_import(finding) && !(is_open && is_module(finding.file))) continue;
    if (finding.code == "dependency" && harmless.contains(finding.rule)) continue;
    by_file.try_emplace(finding.file, json::Array())
        .first->second.getAsArray()
        ->push_back(json::Array{finding.offset, as_utf8(finding.api), finding.code});
  }
  return by_file;
}

/// Each module of the port below `port/`, and below `input/` what its findings refer to.
FileMap texts_of_modules(const Conversion& conversion, const json::Object& findings) {
  std::map<fs::path, const FileChange*> changes;
  for (const FileChange& change : conversion.changes) changes[change.path] = &change;
  FileMap texts;
  for (const fs::path& file : llvm::make_filter_range(conversion.files, is_module)) {
    const FileChange* change = changes[file];
    if (change == nullptr && !is_worth_reading(conversion.root / file)) continue;
    const std::string text = change != nullptr ? change->after : read_file(conversion.root / file);
    texts[fs::path("port") / file] = text;
    if (findings.get(file.native()) != nullptr)
      texts[fs::path("input") / file] = change != nullptr ? change->before.value_or("") : text;
  }
  return texts;
}

std::vector<ModuleTrace> read_traces(const std::string& response) {
  auto answer = json::parse(response);
  if (!answer) throw Error("tracing the imports failed: " + llvm::toString(answer.takeError()));
  std::vector<ModuleTrace> traces;
  for (const json::Value& entry : *answer->getAsArray()) {
    const json::Object& fields = *entry.getAsObject();
    ModuleTrace& trace = traces.emplace_back();
    trace.file = fields.getString("file").value_or("");
    for (const json::Value& file : *fields.getArray("imports"))
      trace.imports.emplace_back(file.getAsString().value_or(""));
    for (const json::Value& offset : *fields.getArray("obstacles"))
      trace.obstacles.push_back(offset.getAsInteger().value_or(0));
    trace.imports_torch = fields.getBoolean("imports_torch").value_or(false);
  }
  return traces;
}

/// Empty if no Python can run it. The conversion has then said so already.
std::vector<ModuleTrace> trace_imports(const Conversion& conversion, const Options& options) {
  const Target target = find_target(options.rules);
  if (!target.converts_python) return {};
  const Cache cache(options.cache_dir, options.cache_bytes);
  json::Object findings =
      findings_in_modules(conversion, RuleTable::load(target, options.rules, &cache));
  FileMap files = texts_of_modules(conversion, findings);
  if (files.empty()) return {};
  files["request.json"] = llvm::formatv(
      "{0}", json::Value(json::Object{{"name", as_utf8(conversion.root.filename().native())},
                                      {"findings", std::move(findings)},
                                      {"jobs", options.jobs},
                                      {"seconds", options.time_limit.count()}}));
  const FileMap package = python_package(options.rules.data_dir);
  const std::string entry = Cache::name("imports", package, files);
  if (auto known = cache.find<std::vector<ModuleTrace>>(entry)) return std::move(*known);

  UnpackedPython python(package, &cache);
  const TemporaryFolder folder;
  for (const auto& [path, text] : files) write_file(folder.path() / path, text);
  for (const fs::path& interpreter : python_interpreters()) {
    const ProgramResult result =
        python.run(interpreter, "opferry.readiness", {folder.path()},
                   std::chrono::minutes(1) + options.time_limit, options.cancel);
    if (!result.succeeded) continue;
    std::vector<ModuleTrace> traces = read_traces(result.output);
    cache.store(entry, traces, {});
    return traces;
  }
  return {};
}

}  // namespace

Plan make_plan(const Conversion& conversion, const Options& options, Tracing tracing) {
  std::vector<ModuleTrace> traces;
  if (tracing == Tracing::kAlways || llvm::any_of(conversion.findings, may_stop_an_import))
    traces = trace_imports(conversion, options);
  return rank_causes(conversion, traces);
}

}  // namespace opferry
