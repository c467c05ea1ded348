#include <cstdio>

#include "opferry/selftest.h"
#include "tools/commands.h"

namespace opferry::cli {

ExitStatus run_selftest(const std::filesystem::path& folder, const Options& options) {
  if (folder.empty()) return static_cast<ExitStatus>(opferry::run_selftest(options));
  write_selftest(folder, options);
  std::puts("The self-test is written. Run its run.py with the Python that has the framework.");
  return kDone;
}

}  // namespace opferry::cli
