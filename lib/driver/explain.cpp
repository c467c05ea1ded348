#include "opferry/explain.h"

#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

#include "lib/base/files.h"

namespace opferry {

std::optional<Finding> try_python_name(std::string_view name, Options options) {
  if (!llvm::Regex(R"(^torch(\.[A-Za-z_][A-Za-z0-9_]*)+$)").match(name)) return std::nullopt;
  llvm::StringRef member = name;
  const std::string use =
      member.consume_front("torch.Tensor.") ? "tensor." + member.str() : std::string(name);
  constexpr unsigned kLineOfUse = 3;
  const TemporaryFolder folder;
  options.root = folder.path();
  options.inputs = {folder.path() / "use.py"};
  options.excludes.clear();
  options.compile_database.clear();
  write_file(options.inputs.front(),
             fmt::format("import torch\ndef use(tensor: torch.Tensor):\n    return {}()\n", use));
  for (const Finding& finding : convert(options).findings) {
    if (finding.line == kLineOfUse && finding.status != Status::kUnanalysed) return finding;
  }
  return std::nullopt;
}

}  // namespace opferry
