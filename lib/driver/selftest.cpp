// The work is done by runtime/selftest, whose scenarios are written out as a port with its runtime.

#include "opferry/selftest.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>

#include "lib/base/python.h"
#include "lib/target/runtime_files.h"
#include "opferry/error.h"
#include "opferry/version.h"

namespace opferry {
namespace {

constexpr llvm::StringLiteral kScenarios = "scenarios/";

bool is_python_scenario(llvm::StringRef path) {
  return path.starts_with(kScenarios) && path.ends_with(".py");
}

/// They are PyTorch code. Converting Python needs no PyTorch.
void convert_python_scenarios(FileMap& files, const Options& given) {
  const TemporaryFolder project;
  for (const auto& [path, text] : files) {
    if (is_python_scenario(path)) write_file(project.path() / path, text);
  }
  const Conversion conversion = convert({.inputs = {project.path() / kScenarios.str()},
                                         .rules = given.rules,
                                         .cache_dir = given.cache_dir,
                                         .cache_bytes = given.cache_bytes,
                                         .delegate_python = false});
  for (const Finding& finding : conversion.findings) {
    if (finding.status != Status::kConverted && finding.status != Status::kCaveat)
      throw Error("the self-test's Python did not convert: " + finding.message);
  }
  for (const FileChange& change : conversion.changes) {
    const auto file = files.find(kScenarios.str() + change.path.string());
    if (file != files.end()) file->second = change.after;
  }
}

}  // namespace

void write_selftest(const fs::path& folder, const Options& options) {
  if (fs::exists(folder) && !(fs::is_directory(folder) && fs::is_empty(folder)))
    throw Error("'" + folder.string() + "' exists, and is not an empty folder");
  const Target target = find_target(options.rules);
  FileMap files = shipped_files(options.rules.data_dir, "runtime/selftest");
  if (target.converts_python) {
    convert_python_scenarios(files, options);
  } else {
    std::erase_if(files, [](const auto& file) { return is_python_scenario(file.first); });
  }
  const RuntimeFiles runtime(target, options.rules.data_dir);
  const std::string runtime_folder = kScenarios.str() + std::string(kRuntimeFolder) + '/';
  for (const auto& [path, text] : runtime.files()) files[runtime_folder + path] = text;
  // Without this file, an installed port's runtime could be imported in place of this one.
  files.try_emplace(runtime_folder + "__init__.py");
  files["selftest.json"] = llvm::formatv(
      "{0}\n", llvm::json::Value(llvm::json::Object{{"version", std::string(version())},
                                                    {"target", target.name},
                                                    {"package", target.python_package}}));
  for (const auto& [path, text] : files) write_file(folder / path, text);
}

int run_selftest(const Options& options) {
  const TemporaryFolder temporary;
  const fs::path folder = temporary.path() / "selftest";
  write_selftest(folder, options);
  return run_python_attached({folder / "run.py"});
}

}  // namespace opferry
