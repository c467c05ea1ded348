#include <fmt/format.h>

#include <algorithm>

#include "opferry/environment.h"
#include "opferry/version.h"
#include "tools/commands.h"
#include "tools/terminal.h"

namespace opferry::cli {

ExitStatus run_doctor(Options options) {
  const Settings settings = apply_settings(".", options);
  const auto row = [](std::string_view state, std::string_view name, std::string_view detail) {
    return fmt::format("{:<8} {:<18} {}\n", state, name, detail);
  };
  std::string text = fmt::format("opferry {}\n", version());
  if (!settings.file.empty()) text += row("found", "settings", settings.file.native());
  ExitStatus status = kDone;
  std::vector<Prerequisite> parts = examine_environment(options);
  std::ranges::move(examine_optional_parts(options), std::back_inserter(parts));
  for (const auto& [name, location, is_essential, remedy] : parts) {
    text += location.empty() ? row("missing", name, remedy) : row("found", name, location.native());
    if (location.empty() && is_essential) status = kIncomplete;
  }
  text += status == kDone ? "All that is essential was found.\n"
                          : "Something essential is missing, so no C++ can be converted.\n";
  print(stdout, text);
  return status;
}

}  // namespace opferry::cli
