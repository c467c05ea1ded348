#include "lib/rules/target.h"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include "lib/support/bundle.h"
#include "opferry/error.h"

namespace opferry {

Target find_target(const RuleOptions& options) {
  using Texts = std::vector<std::string>;
  const FileMap files = bundled_files(options.data_dir, "rules");
  const auto table = files.find("targets.yaml");
  if (table == files.end()) {
    throw Error(fmt::format("'{}' has no rules/targets.yaml", options.data_dir.string()));
  }
  Texts known;
  for (const YAML::Node& entry : YAML::Load(table->second)["targets"]) {
    known.push_back(entry["name"].as<std::string>());
    if (!options.target.empty() && options.target != known.back()) continue;
    return {.name = known.back(),
            .rule_folders = entry["rules"].as<Texts>(),
            .runtime_folders = entry["runtime"].as<Texts>(),
            .python_package = entry["python_package"].as<std::string>(),
            .cpp_name = entry["cpp_name"].as<std::string>(entry["python_package"].Scalar()),
            .include_dirs = entry["include_dirs"].as<Texts>(),
            .defines = entry["defines"].as<Texts>(),
            .stand_in = entry["stand_in"].as<std::string>(),
            .twins = entry["twins"].as<std::map<std::string, std::string>>()};
  }
  throw Error(
      fmt::format("unknown target '{}'; choose from: {}", options.target, fmt::join(known, ", ")));
}

}  // namespace opferry
