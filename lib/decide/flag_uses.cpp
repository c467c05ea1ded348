#include "lib/decide/flag_uses.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include "lib/base/codes.h"
#include "matchers/api_name.h"

namespace opferry {
namespace {

bool flag_names_torch(llvm::StringRef flag) {
  if (!flag.starts_with("-D")) return is_torch_header(flag);  // The value of an -include.
  const SourceText value(flag.split('=').second.str());
  return names_torch(value, {}) || is_torch_header(flag.split('=').second.ltrim("<\""));
}

}  // namespace

std::vector<Finding> torch_names_in_flags(const Project& project) {
  std::vector<Finding> findings;
  std::set<std::pair<fs::path, std::string>> seen;
  for (const Build::Target& target : project.build().targets()) {
    const fs::path file = target.declared.declared_in.lexically_relative(project.root());
    if (!llvm::binary_search(project.files(), file)) continue;
    for (const std::string& flag :
         llvm::concat<const std::string>(target.cxx.preprocessor, target.nvcc.preprocessor)) {
      if (!flag_names_torch(flag) || !seen.emplace(file, flag).second) continue;
      findings.push_back({.file = file,
                          .line = target.declared.line,
                          .column = 1,
                          .api = flag,
                          .status = Status::kUnsupported,
                          .code = codes::kNoRule,
                          .message = fmt::format("the compiler flag '{}' names PyTorch", flag),
                          .hint = "move it into a header, where it is converted"});
    }
  }
  return findings;
}

}  // namespace opferry
