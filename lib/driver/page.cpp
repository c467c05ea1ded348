// The page's own files lie in the Python package, since `opferry compare` makes its page there.

#include "opferry/page.h"

#include "lib/base/shipped_files.h"
#include "lib/report/page_data.h"
#include "lib/target/target.h"

namespace opferry {

std::string format_page(const Conversion& conversion, const Plan& plan, const Options& options) {
  const FileMap files = shipped_files(options.rules.data_dir, "python/opferry/page");
  std::string script;
  for (const char* name :
       {"elements.js", "project.js", "overview.js", "modules.js", "sources.js", "conversion.js"})
    script += files.at(name);
  std::string page = files.at("page.html");
  const auto fill = [&page](std::string_view gap, const std::string& text) {
    page.replace(page.find(gap), gap.size(), text);
  };
  fill("{{style}}", files.at("page.css"));
  fill("{{script}}", script);
  // Last, since a project's text may hold what looks like a gap.
  fill("{{data}}", page_data(conversion, plan, find_target(options.rules).name));
  return page;
}

}  // namespace opferry
