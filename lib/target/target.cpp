#include "lib/target/target.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include "lib/base/shipped_files.h"
#include "lib/base/yaml.h"
#include "opferry/error.h"

namespace opferry {
namespace {

constexpr std::string_view kFormatVersion = "1";

/// The keys of one target.yaml. It stays where it is, since they point to its name.
class Description {
 public:
  Description(const std::string& target, const std::string& text)
      : file_(fmt::format("targets/{}/target.yaml", target)),
        entries_(parse_yaml(file_, text, "").front().members()) {
    (*this)["version"].expect_version(kFormatVersion);
  }
  Description(const Description&) = delete;

  const YamlEntry* find(std::string_view key) const {
    const auto found = std::ranges::find(entries_, key, &YamlEntry::key);
    return found == entries_.end() ? nullptr : &*found;
  }
  const YamlEntry& operator[](std::string_view key) const {
    if (const YamlEntry* entry = find(key)) return *entry;
    throw Error(fmt::format("{}: the key '{}' is missing", file_, key));
  }

 private:
  std::string file_;
  std::vector<YamlEntry> entries_;
};

Target read_target(const std::string& name, const Description& keys, const fs::path& data_dir) {
  Target target = {.name = name,
                   .folder = "targets/" + name,
                   .requirement = keys["requirement"].nonempty_text(),
                   .python_package = keys["python_package"].nonempty_text(),
                   .cpp_name = keys["cpp_name"].nonempty_text(),
                   .include_dirs = keys["include_dirs"].texts(),
                   .defines = keys["defines"].texts()};
  target.rule_folders = keys["rules"].texts();
  target.layers = keys["layers"].texts();
  for (std::string& folder : llvm::concat<std::string>(target.rule_folders, target.layers))
    folder = (fs::path(target.folder) / folder).lexically_normal();
  if (const YamlEntry* entry = keys.find("converts_python")) target.converts_python = entry->flag();
  if (const YamlEntry* entry = keys.find("python_adapter"))
    target.python_adapter = fs::path(target.folder) / entry->nonempty_text();
  const std::string stand_in = keys["stand_in"].nonempty_text();
  const FileMap found = shipped_files(data_dir, target.folder,
                                      [&](llvm::StringRef path) { return path == stand_in; });
  if (found.empty()) keys["stand_in"].fail("there is no such header");
  target.stand_in = found.begin()->second;
  for (const YamlEntry& entry : keys["torch_counterparts"].members())
    target.torch_counterparts[entry.key] = entry.nonempty_text();
  return target;
}

}  // namespace

Target find_target(const RuleOptions& options) {
  const FileMap files = shipped_files(options.data_dir, "targets", [](llvm::StringRef path) {
    return path.split('/').second == "target.yaml";
  });
  std::vector<std::string> known;
  for (const auto& [path, text] : files) {
    const llvm::StringRef name = llvm::StringRef(path).split('/').first;
    known.push_back(name.str());
    if (!options.target.empty() && options.target != name) continue;
    const Description keys(known.back(), text);
    const YamlEntry* is_default = keys.find("default");
    if (!options.target.empty() || (is_default != nullptr && is_default->flag()))
      return read_target(known.back(), keys, options.data_dir);
  }
  if (known.empty())
    throw Error(fmt::format("'{}' has no targets/NAME/target.yaml", options.data_dir.string()));
  throw Error(
      fmt::format("unknown target '{}'; choose from: {}", options.target, fmt::join(known, ", ")));
}

}  // namespace opferry
