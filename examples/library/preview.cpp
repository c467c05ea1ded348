// `preview FILE < TEXT` lists the findings and edits for the unsaved text of a file, as an editor's
// plug-in would.

#include <opferry/convert.h>
#include <opferry/error.h>
#include <opferry/report.h>
#include <opferry/settings.h>

#include <cstdlib>
#include <iostream>
#include <sstream>

namespace {

void preview(const std::filesystem::path& file) {
  std::ostringstream text;
  text << std::cin.rdbuf();
  opferry::Options options;
  options.inputs = {file};
  options.buffers[file] = text.str();
  if (const char* cache = std::getenv("OPFERRY_CACHE_DIR")) options.cache_dir = cache;
  opferry::apply_settings(file, options);

  const opferry::Conversion conversion = opferry::convert(options);
  for (const opferry::Finding& finding : conversion.findings) {
    std::cout << "line " << finding.line << ": " << opferry::describe(finding) << '\n';
  }
  for (const opferry::FileChange& change : conversion.changes) {
    if (change.path != file.filename()) continue;
    for (const opferry::Edit& edit : opferry::edits_of(change)) {
      std::cout << edit.length << " bytes at " << edit.offset << ": " << edit.text << '\n';
    }
  }
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw opferry::Error("usage: preview FILE < TEXT");
  preview(argv[1]);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
