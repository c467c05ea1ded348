#include "opferry/environment.h"

#include <fmt/format.h>
#include <unistd.h>

#include "lib/base/isolation.h"
#include "lib/cache/cache.h"
#include "lib/parse/compiler.h"
#include "lib/parse/toolchain.h"
#include "lib/rules/rule_table.h"

namespace opferry {

std::vector<Prerequisite> examine_environment(const Options& options) {
  const Target target = find_target(options.rules);
  const Cache cache(options.cache_dir, options.cache_bytes);
  std::ignore = RuleTable::load(target, options.rules, &cache);
  const Toolchain found = Toolchain::locate(options.torch_root, target, cache);
  const Isolated standard_library =
      run_isolated(kFindStandardLibrary, archive::pack(found.command(Language::kCpp)),
                   options.time_limit, options.cancel);
  const bool can_cache = access(cache.folder().c_str(), W_OK) == 0;
  return {{"Clang's headers", found.clang_resources, true, "install opferry again"},
          {"C++ library",
           standard_library.outcome == Isolated::Outcome::kFinished ? standard_library.text : "",
           true, "install g++"},
          {"Python's headers", found.python_include, true, "install Python's development package"},
          {"PyTorch's headers", found.torch_include, true,
           "activate a Python that has torch, or pass --torch-root"},
          {"CUDA toolkit", found.cuda_root, false, "for .cu files, install it or set CUDA_HOME"},
          {"Python 3.11 or later", found.engine_python, false,
           "for Python and CMake files, put one on PATH"},
          {target.name, found.target_root, false,
           fmt::format("for --verify and to build the output, activate a Python that has {}",
                       target.requirement)},
          {"cache", can_cache ? cache.folder() : "", false,
           "every run is slow without one; set OPFERRY_CACHE_DIR to a folder of your own"}};
}

}  // namespace opferry
