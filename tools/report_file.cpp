#include "tools/report_file.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include <fstream>

#include "opferry/error.h"
#include "opferry/page.h"
#include "tools/file_writing.h"
#include "tools/output.h"
#include "tools/progress.h"

namespace opferry::cli {
namespace {

namespace fs = std::filesystem;

fs::path real(const fs::path& path) { return fs::weakly_canonical(fs::absolute(path)); }

struct ReportKind {
  const char* option;
  const char* extension;
  bool (*is_start)(llvm::StringRef text);
};

constexpr ReportKind kJson = {"--report", ".json", [](llvm::StringRef text) {
                                return text.starts_with("{") && text.contains("\"schema\"") &&
                                       text.contains("\"summary\"");
                              }};
constexpr ReportKind kPage = {"--html", ".html", [](llvm::StringRef text) {
                                return text.starts_with("<!DOCTYPE") && text.contains(kPageMark);
                              }};

bool may_replace(const fs::path& file, const ReportKind& kind,
                 const std::vector<fs::path>& inputs) {
  const auto is_it = [&](const fs::path& input) { return real(input) == file; };
  if (llvm::any_of(inputs, is_it)) return false;
  if (!fs::is_regular_file(file)) return true;
  const std::string text = contents_of(file).value_or("");
  const llvm::StringRef start = llvm::StringRef(text).ltrim().take_front(1000);
  if (kind.is_start(start) ||
      (start.empty() && !llvm::is_contained({".py", ".h"}, file.extension())))
    return true;
  return file.extension() == kind.extension &&
         llvm::none_of(inputs, [&](const fs::path& input) { return is_within(file, real(input)); });
}

void check_path(const fs::path& path, const ReportKind& kind, const std::vector<fs::path>& inputs) {
  if (path.empty() || fs::is_other(path) || may_replace(real(path), kind, inputs)) return;
  throw Error(fmt::format(
      "the report would replace '{}', which is no report; name a new file right after {}",
      path.string(), kind.option));
}

}  // namespace

void check_report_paths(const ReportFiles& files, const std::vector<fs::path>& inputs) {
  check_path(files.json, kJson, inputs);
  check_path(files.page, kPage, inputs);
  if (!files.json.empty() && !files.page.empty() && !fs::is_other(files.page) &&
      real(files.json) == real(files.page))
    throw Error("--report and --html must name different files");
}

Plan plan_and_publish(const Conversion& conversion, const Options& options,
                      const ReportFiles& files) {
  const ProgressDisplay display("ranking the causes");
  Plan plan = make_plan(conversion);
  if (!files.page.empty()) write_report(files.page, format_page(conversion, plan, options));
  return plan;
}

void write_report(const fs::path& path, std::string_view text) {
  if (!fs::is_other(path)) return replace_file(real(path), text);
  if (!(std::ofstream(path) << text).flush())
    throw Error(fmt::format("cannot write '{}'", path.string()));
}

}  // namespace opferry::cli
