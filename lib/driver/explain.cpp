#include "opferry/explain.h"

#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

#include "lib/base/codes.h"
#include "lib/base/files.h"

namespace opferry {

std::optional<Finding> try_python_name(std::string_view name, Options options) {
  if (!llvm::Regex(R"(^torch(\.[A-Za-z_][A-Za-z0-9_]*)+$)").match(name)) return std::nullopt;
  llvm::StringRef member = name;
  const std::string use =
      member.consume_front("torch.Tensor.") ? "tensor." + member.str() : std::string(name);
  // The target's own converter refuses a call that lacks an argument, so each number is tried.
  std::string text = "import torch\ndef use(tensor: torch.Tensor, a, b, c, d):\n";
  constexpr unsigned kFirstLineOfUse = 3;
  for (const char* arguments : {"", "a", "a, b", "a, b, c", "a, b, c, d"})
    text += fmt::format("    {}({})\n", use, arguments);

  const TemporaryFolder folder;
  options.root = folder.path();
  options.inputs = {folder.path() / "use.py"};
  options.excludes.clear();
  options.compile_database.clear();
  write_file(options.inputs.front(), text);
  std::optional<Finding> first;
  for (const Finding& finding : convert(options).findings) {
    if (finding.line < kFirstLineOfUse || finding.status == Status::kUnanalysed) continue;
    if (finding.code != codes::kNoRule) return finding;
    if (!first) first = finding;
  }
  return first;
}

}  // namespace opferry
