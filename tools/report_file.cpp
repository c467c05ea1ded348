#include "tools/report_file.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include <fstream>

#include "opferry/error.h"
#include "tools/file_writing.h"
#include "tools/output.h"

namespace opferry::cli {
namespace {

namespace fs = std::filesystem;

fs::path real(const fs::path& path) { return fs::weakly_canonical(fs::absolute(path)); }

bool may_replace(const fs::path& file, const std::vector<fs::path>& inputs) {
  const auto is_it = [&](const fs::path& input) { return real(input) == file; };
  if (llvm::any_of(inputs, is_it)) return false;
  if (!fs::is_regular_file(file)) return true;
  const std::string text = contents_of(file).value_or("");
  const llvm::StringRef start = llvm::StringRef(text).ltrim().take_front(1000);
  const bool is_report =
      start.starts_with("{") && start.contains("\"schema\"") && start.contains("\"summary\"");
  if (is_report || (start.empty() && !llvm::is_contained({".py", ".h"}, file.extension())))
    return true;
  return file.extension() == ".json" &&
         llvm::none_of(inputs, [&](const fs::path& input) { return is_within(file, real(input)); });
}

}  // namespace

void check_report_path(const fs::path& path, const std::vector<fs::path>& inputs) {
  if (path.empty() || fs::is_other(path) || may_replace(real(path), inputs)) return;
  throw Error(fmt::format(
      "the report would replace '{}', which is no report; name a new file right after --report",
      path.string()));
}

void write_report(const fs::path& path, std::string_view text) {
  if (!fs::is_other(path)) return replace_file(real(path), text);
  if (!(std::ofstream(path) << text).flush())
    throw Error(fmt::format("cannot write '{}'", path.string()));
}

}  // namespace opferry::cli
