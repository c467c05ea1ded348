// Which modules of a port can be imported is a question for python/opferry/readiness.

#include "opferry/plan.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>

#include <map>
#include <set>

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

/// Writing the files out is much of a short run, so only those that it imports are taken.
FileMap package_for_tracing(const fs::path& data_dir) {
  FileMap package = python_package(data_dir);
  std::erase_if(package, [](const auto& file) {
    const llvm::StringRef part = llvm::StringRef(file.first).split('/').second.split('/').first;
    return !llvm::is_contained(
        {"__init__.py", "__pycache__", "project", "readiness", "syntax", "text"}, part);
  });
  return package;
}

class ImportTracer {
 public:
  ImportTracer(const Conversion& conversion, const Options& options, const Target& target)
      : conversion_(conversion),
        options_(options),
        cache_(options.cache_dir, options.cache_bytes),
        package_(package_for_tracing(options.rules.data_dir)),
        findings_(
            findings_in_modules(conversion, RuleTable::load(target, options.rules, &cache_))) {}

  /// This reads only the modules that have such findings, which are few.
  bool finds_an_obstacle() const {
    return llvm::any_of(trace(Extent::kWithFindings),
                        [](const ModuleTrace& each) { return !each.obstacles.empty(); });
  }

  std::vector<ModuleTrace> trace_all() const { return trace(Extent::kAll); }

 private:
  enum class Extent : std::uint8_t { kWithFindings, kAll };

  /// Each module of the port below `port/`, and below `input/` what its findings refer to.
  FileMap texts(Extent extent) const {
    std::map<fs::path, const FileChange*> changes;
    for (const FileChange& change : conversion_.changes) changes[change.path] = &change;
    FileMap texts;
    for (const fs::path& file : llvm::make_filter_range(conversion_.files, is_module)) {
      const bool has_findings = findings_.get(file.native()) != nullptr;
      if (!has_findings && extent == Extent::kWithFindings) continue;
      const FileChange* change = changes[file];
      const fs::path location = conversion_.root / file;
      if (change == nullptr && !is_worth_reading(location)) continue;
      const std::string text = change != nullptr ? change->after : read_file(location);
      texts[fs::path("port") / file] = text;
      if (has_findings)
        texts[fs::path("input") / file] = change != nullptr ? change->before.value_or("") : text;
    }
    return texts;
  }

  /// Empty if no Python can run it. The conversion has then said so already.
  std::vector<ModuleTrace> trace(Extent extent) const {
    FileMap files = texts(extent);
    if (files.empty()) return {};
    files["request.json"] = llvm::formatv(
        "{0}", json::Value(json::Object{{"name", as_utf8(conversion_.root.filename().native())},
                                        {"findings", json::Object(findings_)},
                                        {"jobs", options_.jobs},
                                        {"seconds", options_.time_limit.count()}}));
    const std::string entry = Cache::name("imports", package_, files);
    if (auto known = cache_.find<std::vector<ModuleTrace>>(entry)) return std::move(*known);

    const std::string memory = Cache::name("import-memory", package_, conversion_.root, extent);
    files["memory"] = cache_.find<std::string>(memory).value_or("");
    UnpackedPython python(package_, &cache_);
    const TemporaryFolder folder;
    for (const auto& [path, text] : files) write_file(folder.path() / path, text);
    for (const fs::path& interpreter : python_interpreters()) {
      const ProgramResult result =
          python.run(interpreter, "opferry.readiness", {folder.path()},
                     std::chrono::minutes(1) + options_.time_limit, options_.cancel);
      if (!result.succeeded) continue;
      std::vector<ModuleTrace> traces = read_traces(result.output);
      cache_.store(entry, traces, {});
      cache_.store(memory, read_file(folder.path() / "memory"), {});
      return traces;
    }
    return {};
  }

  const Conversion& conversion_;
  const Options& options_;
  Cache cache_;
  FileMap package_;
  json::Object findings_;
};

std::vector<ModuleTrace> trace_imports(const Conversion& conversion, const Options& options,
                                       Tracing tracing) {
  const bool is_asked_for = tracing == Tracing::kAlways;
  if (!is_asked_for && llvm::none_of(conversion.findings, may_stop_an_import)) return {};
  const Target target = find_target(options.rules);
  if (!target.converts_python) return {};
  const ImportTracer tracer(conversion, options, target);
  if (!is_asked_for && !tracer.finds_an_obstacle()) return {};
  return tracer.trace_all();
}

}  // namespace

Plan make_plan(const Conversion& conversion, const Options& options, Tracing tracing) {
  return rank_causes(conversion, trace_imports(conversion, options, tracing));
}

}  // namespace opferry
