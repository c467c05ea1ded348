#include "lib/build_scripts.h"

#include <fmt/format.h>
#include <llvm/Support/Base64.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>

#include "lib/project/discovery.h"
#include "lib/report/codes.h"
#include "lib/support/bundle.h"
#include "lib/support/python.h"
#include "opferry/error.h"

namespace opferry {
namespace {

namespace json = llvm::json;

constexpr const char* kRunConverter = R"(
import runpy
sys.path.insert(0, sys.argv.pop(1))
runpy.run_module("opferry.convert_build", run_name="__main__")
)";

std::string text_of(const json::Value& object, llvm::StringRef key) {
  return object.getAsObject()->getString(key).value_or("").str();
}

Finding read_finding(const json::Value& entry, const fs::path& root) {
  Finding finding = {
      .file = text_of(entry, "file"),
      .line = static_cast<unsigned>(entry.getAsObject()->getInteger("line").value_or(1)),
      .column = static_cast<unsigned>(entry.getAsObject()->getInteger("column").value_or(1)),
      .api = text_of(entry, "api"),
      .status = Status::kUnanalysed,
      .code = text_of(entry, "code"),
      .message = text_of(entry, "message"),
      .hint = text_of(entry, "hint")};
  for (const Status status : {Status::kConverted, Status::kCaveat, Status::kUnsupported}) {
    if (to_string(status) == text_of(entry, "status")) finding.status = status;
  }
  const SourceText text(read_file(root / finding.file));
  const Span line = text.numbered_line(finding.line);
  finding.excerpt = text[line];
  finding.offset = line.begin + finding.column - 1;
  return finding;
}

BuildScriptConversion read_response(const std::string& text, const fs::path& root) {
  auto response = json::parse(text);
  if (!response)
    throw Error("the build script converter failed: " + llvm::toString(response.takeError()));
  const auto list = [&](llvm::StringRef key) -> const json::Array& {
    return *response->getAsObject()->getArray(key);
  };
  BuildScriptConversion result;
  for (const json::Value& file : list("files")) {
    std::vector<char> bytes;
    llvm::cantFail(llvm::decodeBase64(text_of(file, "base64"), bytes));
    const fs::path path = text_of(file, "path");
    result.changes.push_back({path, std::nullopt, std::string(bytes.begin(), bytes.end())});
    if (is_file(root / path)) result.changes.back().before = read_file(root / path);
  }
  for (const json::Value& finding : list("findings"))
    result.findings.push_back(read_finding(finding, root));
  for (const json::Value& file : list("runtime"))
    result.runtime_files.emplace_back(*file.getAsString());
  for (const json::Value& note : list("notes")) result.notes.emplace_back(*note.getAsString());
  return result;
}

}  // namespace

BuildScriptConversion convert_build_scripts(const Project& project, const Target& target,
                                            const fs::path& data_dir, const Cache& cache) {
  json::Array files;
  Stamps read;
  std::vector<fs::path> scripts;
  for (const fs::path& file : project.files()) {
    if (project.is_excluded(file) || !json::isUTF8(file.native())) continue;
    files.emplace_back(file.string());
    if (!is_source_name(file)) read.add(project.root() / file);
    if (file.filename() == "setup.py") scripts.push_back(file);
  }
  if (scripts.empty()) return {};

  const FileMap converter = bundled_files(data_dir, "python");
  const std::string name = Cache::name("scripts", target.name, converter, read);
  if (auto known = cache.find<BuildScriptConversion>(name)) return std::move(*known);

  const TemporaryFolder folder;
  for (const auto& [path, bytes] : converter) write_file(folder.path() / path, bytes);
  // A link gives the root a name that JSON can carry, whatever its encoding.
  const fs::path root = folder.path() / "project";
  fs::create_directory_symlink(project.root(), root);
  const fs::path request = folder.path() / "request.json";
  const fs::path response = folder.path() / "response.json";
  const json::Value question =
      json::Object{{"target", target.name}, {"root", root.string()}, {"files", std::move(files)}};
  write_file(request, llvm::formatv("{0}", question).str());

  std::string failure = "no Python was found";
  for (const fs::path& python : python_interpreters()) {
    const ScriptResult result =
        run_python(python, kRunConverter, {folder.path(), request, response});
    if (result.succeeded) {
      BuildScriptConversion conversion = read_response(read_file(response), project.root());
      cache.store(name, conversion, read);
      return conversion;
    }
    const llvm::StringRef errors = llvm::StringRef(result.errors).rtrim();
    failure = errors.substr(errors.rfind('\n') + 1);
  }
  BuildScriptConversion unconverted;
  for (const fs::path& script : scripts) {
    unconverted.findings.push_back({.file = script,
                                    .line = 1,
                                    .column = 1,
                                    .status = Status::kUnanalysed,
                                    .code = codes::kBuildScript,
                                    .message = "this script could not be converted: " + failure,
                                    .hint = "activate a Python that has libcst"});
  }
  return unconverted;
}

}  // namespace opferry
