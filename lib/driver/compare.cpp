// The work is done by python/opferry/compare, which is written out here with what it needs to know.

#include "opferry/compare.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>

#include "lib/base/encoding.h"
#include "lib/base/python.h"
#include "lib/base/yaml.h"
#include "lib/cache/cache.h"
#include "lib/cache/unpacked_python.h"
#include "lib/rules/rule_file.h"
#include "lib/target/target.h"

namespace opferry {
namespace {

namespace json = llvm::json;

constexpr const char* kStart = R"(
import runpy, sys
sys.path[:] = [sys.argv.pop(1), *filter(None, sys.path)]
runpy.run_module("opferry.compare", run_name="__main__")
)";

/// Adds to `files` each target's part of the package, and targets.json, which describes them all.
void add_targets(FileMap& files, const fs::path& data_dir) {
  const std::string default_name = find_target({.data_dir = data_dir}).name;
  json::Array targets;
  for (const auto& [path, text] : shipped_files(data_dir, "targets")) {
    const auto [name, rest] = llvm::StringRef(path).split('/');
    if (rest.starts_with("compare/")) files["opferry/" + rest.str()] = text;
    if (rest != "target.yaml") continue;
    const Target target = find_target({.target = name.str(), .data_dir = data_dir});
    targets.push_back(json::Object{{"name", target.name},
                                   {"package", target.python_package},
                                   {"cpp_name", target.cpp_name},
                                   {"requirement", target.requirement},
                                   {"converts_python", target.converts_python},
                                   {"is_default", target.name == default_name}});
  }
  files["opferry/compare/targets.json"] = llvm::formatv("{0}", json::Value(std::move(targets)));
}

int run_command(const std::string& name, const std::vector<std::string>& arguments, FileMap files,
                const Options& options) {
  files.merge(python_package(options.rules.data_dir));
  add_targets(files, options.rules.data_dir);
  const UnpackedPython python(files, nullptr);
  const Cache cache(options.cache_dir, options.cache_bytes);
  const fs::path builds = (cache.folder().empty() ? python.folder() : cache.folder().parent_path());

  std::vector<std::string> words = {"-BES", "-c", kStart, python.folder(), name, builds};
  words.insert(words.end(), arguments.begin(), arguments.end());
  return run_python_attached(words);
}

json::Array examples_of(const Rule& rule) {
  json::Array examples;
  const std::vector<YamlEntry> row = parse_yaml(rule.origin, rule.yaml, "");
  for (const YamlEntry& member : row.front().members()) {
    if (member.key != "examples") continue;
    for (const YamlEntry& item : member.items()) {
      const bool is_plain = item.value.IsScalar();
      const YamlEntry code = is_plain ? item : item.members().front();
      examples.push_back(
          json::Object{{"kind", is_plain ? "cpu" : code.key}, {"code", as_utf8(code.text())}});
    }
  }
  return examples;
}

}  // namespace

int compare_port(const std::vector<std::string>& arguments, const Options& options) {
  return run_command("compare", arguments, {}, options);
}

int prove_rule_file(const fs::path& file, const fs::path& program, const Options& options) {
  json::Array rules;
  for (const Rule& rule : parse_rule_file(file, read_file(file))) {
    rules.push_back(json::Object{{"id", as_utf8(rule.id)},
                                 {"origin", as_utf8(rule.origin)},
                                 {"is_python", rule.is_python()},
                                 {"converts", rule.status() != Status::kUnsupported},
                                 {"examples", examples_of(rule)}});
  }
  std::vector<std::string> arguments = {program, file, "--target", find_target(options.rules).name};
  for (const fs::path& other : options.rules.files)
    arguments.push_back("--rules=" + other.string());
  for (const std::string& flag : options.compiler_flags) arguments.push_back("--flag=" + flag);
  const std::string listed = llvm::formatv("{0}", json::Value(std::move(rules)));
  return run_command("rules", arguments, {{"opferry/compare/rules.json", listed}}, options);
}

}  // namespace opferry
