// Whatever a rule file or a settings file holds, it is read, or refused with an Error that names
// it.

#include <cstdint>
#include <cstdlib>

#include "lib/base/files.h"
#include "lib/rules/rule_file.h"
#include "opferry/error.h"
#include "opferry/settings.h"

namespace {

template <class Reader>
void expect_read_or_refused(const std::string& file, Reader read) {
  try {
    read();
  } catch (const opferry::Error& error) {
    if (!std::string_view(error.what()).starts_with(file + ':')) std::abort();
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const opferry::TemporaryFolder project;
  const std::string text(data, data + size);
  expect_read_or_refused("rules.yaml", [&] { opferry::parse_rule_file("rules.yaml", text); });

  const std::string settings = project.path() / opferry::kSettingsFile;
  opferry::write_file(settings, text);
  expect_read_or_refused(settings, [&] {
    opferry::Options options;
    opferry::apply_settings(project.path(), options);
  });
  return 0;
}
