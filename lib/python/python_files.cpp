#include "lib/python/python_files.h"

#include <fmt/format.h>
#include <llvm/Support/Base64.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "lib/base/codes.h"
#include "lib/base/encoding.h"
#include "lib/base/python.h"
#include "lib/base/shipped_files.h"
#include "lib/discover/discovery.h"
#include "lib/python/inline_sources.h"
#include "opferry/error.h"

namespace opferry {
namespace {

namespace json = llvm::json;

constexpr std::uintmax_t kLargestQuotedFile = 16 << 20;
constexpr std::size_t kLongestExcerpt = 1000;

std::string text_of(const json::Value& object, llvm::StringRef key) {
  return object.getAsObject()->getString(key).value_or("").str();
}

Finding read_finding(const json::Value& entry, const SourceText& text) {
  Finding finding = {
      .file = text_of(entry, "file"),
      .line = static_cast<unsigned>(entry.getAsObject()->getInteger("line").value_or(1)),
      .column = static_cast<unsigned>(entry.getAsObject()->getInteger("column").value_or(1)),
      .api = text_of(entry, "api"),
      .status = Status::kUnanalysed,
      .code = text_of(entry, "code"),
      .message = text_of(entry, "message"),
      .hint = text_of(entry, "hint"),
      .rule = text_of(entry, "rule")};
  for (const Status status : {Status::kConverted, Status::kCaveat, Status::kUnsupported}) {
    if (to_string(status) == text_of(entry, "status")) finding.status = status;
  }
  const Span line = text.numbered_line(finding.line);
  // Not a notebook that is all on one line, nor UTF-16.
  if (line.size() <= kLongestExcerpt && text[line].find('\0') == std::string_view::npos)
    finding.excerpt = text[line];
  finding.offset = line.begin + finding.column - 1;
  return finding;
}

/// Empty for a linked folder, and for a file that is too large to read for an excerpt.
std::string bytes_to_quote(const fs::path& file) {
  return is_file(file) && fs::file_size(file) <= kLargestQuotedFile ? read_file(file) : "";
}

json::Object parse_response(const fs::path& file) {
  auto response = json::parse(read_file(file));
  if (!response)
    throw Error("the Python converter failed: " + llvm::toString(response.takeError()));
  return std::move(*response->getAsObject());
}

PythonConversion read_response(const json::Object& response, const fs::path& root) {
  const auto list = [&](llvm::StringRef key) -> const json::Array& {
    return *response.getArray(key);
  };
  PythonConversion result;
  for (const json::Value& file : list("files")) {
    std::vector<char> bytes;
    llvm::cantFail(llvm::decodeBase64(text_of(file, "base64"), bytes));
    const fs::path path = text_of(file, "path");
    result.changes.push_back({path, std::nullopt, std::string(bytes.begin(), bytes.end())});
    if (is_file(root / path)) result.changes.back().before = read_file(root / path);
  }
  std::map<std::string, SourceText> texts;
  for (const json::Value& finding : list("findings")) {
    const std::string file = text_of(finding, "file");
    if (!texts.contains(file)) texts.try_emplace(file, bytes_to_quote(root / file));
    result.findings.push_back(read_finding(finding, texts.at(file)));
  }
  for (const json::Value& file : list("runtime"))
    result.runtime_files.emplace_back(*file.getAsString());
  for (const json::Value& note : list("notes")) result.notes.emplace_back(*note.getAsString());
  result.suppressed = static_cast<unsigned>(response.getInteger("suppressed").value_or(0));
  result.is_provisional = response.getBoolean("provisional").value_or(false);
  return result;
}

/// The Python rows, in the order they are tried.
std::string rules_as_json(const RuleTable& table) {
  json::Array rows;
  for (const Rule& rule : table.rules()) {
    for (const auto& [kind, name] : rule.python.subjects) {
      rows.push_back(json::Object{{"id", as_utf8(rule.id)},
                                  {"kind", kind},
                                  {"name", name},
                                  {"to", rule.python.to},
                                  {"unsupported", as_utf8(rule.unsupported)},
                                  {"caveat", as_utf8(rule.caveat)},
                                  {"hint", as_utf8(rule.hint)}});
    }
  }
  return llvm::formatv("{0}", json::Value(std::move(rows)));
}

/// Whether it is worth starting an interpreter for this file.
bool needs_converter(const fs::path& root, const fs::path& file, bool has_rules) {
  if (file.filename() == "setup.py" || file.filename() == "CMakeLists.txt") return true;
  if (file.extension() == ".cmake") return true;
  if (file.extension() != ".py") return false;
  return has_rules ||
         (is_file(root / file) && read_file(root / file).find(kRuntimeFolder) != std::string::npos);
}

PythonConversion unconverted(const Project& project, const std::vector<fs::path>& files,
                             const std::string& failure) {
  PythonConversion result;
  if (files.empty()) result.notes.push_back("only C++ was searched for PyTorch: " + failure);
  for (const fs::path& file : files) {
    const fs::path location = project.root() / file;
    const bool is_setup = file.filename() == "setup.py";
    const bool names_torch =
        is_file(location) && llvm::StringRef(read_file(location)).contains_insensitive("torch");
    if (!is_setup && !names_torch) continue;
    result.findings.push_back(
        {.file = file,
         .line = 1,
         .column = 1,
         .status = Status::kUnanalysed,
         .code = is_setup ? codes::kBuildScript : codes::kParseError,
         .message = "this script could not be converted: " + failure,
         .hint = "run `opferry doctor`: Python 3.11 or later and libcst are needed"});
  }
  return result;
}

}  // namespace

PythonConversion convert_python_files(const Project& project, const Options& options,
                                      const Target& target, const RuleTable& rules,
                                      const Cache& cache) {
  const bool has_rules = std::ranges::any_of(rules.rules(), &Rule::is_python);
  json::Array files;
  FileStamps read;
  std::vector<fs::path> scripts;
  std::set<fs::path> sources;
  for (const SourceFile& source : project.sources()) sources.insert(source.path);
  std::vector<std::string> others;  // Than C++. The last pass looks at those not converted.
  std::vector<std::string> vendored;
  for (const fs::path& file : project.files()) {
    if (project.is_excluded(file) || !json::isUTF8(file.native())) continue;
    files.emplace_back(file.string());
    if (is_source_name(file) || sources.contains(file)) continue;
    read.add(project.root() / file);
    // With the slash, the name of a linked folder counts too.
    (project.third_party().is_vendored(file / "") ? vendored : others).push_back(file);
    if (needs_converter(project.root(), file, has_rules)) scripts.push_back(file);
  }
  if (scripts.empty() && others.empty()) return {};

  FileMap inputs = python_package(options.rules.data_dir);
  inputs.emplace("rules.json", rules_as_json(rules));
  const std::string name = Cache::name("scripts", target.name, options.delegate_python, inputs,
                                       project.files(), vendored, read);
  if (auto known = cache.find<PythonConversion>(name)) return std::move(*known);

  const UnpackedPython package(inputs);
  // A link gives the root a name that JSON can carry, whatever its encoding.
  const fs::path root = package.folder() / "project";
  fs::create_directory_symlink(project.root(), root);
  const fs::path request = package.folder() / "request.json";
  const fs::path response = package.folder() / "response.json";
  json::Object question = json::Object{{"target", target.name},
                                       {"root", root.string()},
                                       {"files", std::move(files)},
                                       {"others", others},
                                       {"vendored", vendored},
                                       {"seconds", options.time_limit.count()},
                                       {"rules", (package.folder() / "rules.json").string()},
                                       {"delegate", options.delegate_python},
                                       {"jobs", options.jobs}};
  // The converter limits each file. This is for all else that it does.
  const std::chrono::seconds limit =
      options.time_limit * (scripts.size() + 1) + std::chrono::minutes(1);
  json::Object answer;
  const auto ask = [&](const fs::path& python) {
    write_file(request, llvm::formatv("{0}", json::Value(json::Object(question))).str());
    ProgramResult result =
        package.run(python, "opferry.convert_build", {request, response}, limit, options.cancel);
    if (result.succeeded) answer = parse_response(response);
    return result;
  };

  std::optional<InlineConversion> inlined;
  std::optional<PythonConversion> provisional;
  std::string failure = "no Python was found";
  for (const fs::path& python : python_interpreters()) {
    ProgramResult result = ask(python);
    if (result.succeeded && !inlined) {
      inlined = convert_inline_sources(answer, options);
      if (inlined) {
        question["inline"] = std::move(inlined->answer);
        result = ask(python);
      }
    }
    if (!result.succeeded) {
      failure = with_folder_replaced(cause_of_failure(result), root, project.root());
      continue;
    }
    PythonConversion conversion = read_response(answer, project.root());
    if (inlined) llvm::append_range(conversion.runtime_files, inlined->runtime_files);
    if (!conversion.is_provisional) {
      // What becomes of C++ depends on more than the name covers.
      if (!inlined && answer.get("transient") == nullptr) cache.store(name, conversion, read);
      return conversion;
    }
    if (!provisional) provisional = std::move(conversion);
  }
  return provisional ? std::move(*provisional) : unconverted(project, scripts, failure);
}

}  // namespace opferry
