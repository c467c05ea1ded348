#include "opferry/compare.h"
#include "tools/commands.h"

namespace opferry::cli {

ExitStatus run_compare(const std::vector<std::string>& arguments, const Options& options) {
  return static_cast<ExitStatus>(compare_port(arguments, options));
}

ExitStatus run_rule_examples(const std::filesystem::path& file, const Options& options) {
  const std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe");
  return static_cast<ExitStatus>(prove_rule_file(file, program, options));
}

}  // namespace opferry::cli
