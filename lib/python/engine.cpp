#include "lib/python/engine.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <unistd.h>

#include <set>

#include "lib/base/encoding.h"
#include "lib/cache/unpacked_python.h"
#include "lib/discover/discovery.h"
#include "lib/python/progress_watch.h"
#include "opferry/convert.h"
#include "opferry/error.h"

namespace opferry {
namespace {

namespace json = llvm::json;

constexpr const char* kAdapterPackage = "opferry_adapter";

/// The rules about Python, in the order they are tried. The engine makes a row of each subject.
json::Array rows_of(const RuleTable& table) {
  json::Array rows;
  for (const Rule& rule : table.python_rules()) {
    json::Array subjects;
    for (const auto& [kind, name] : rule.python.subjects)
      subjects.push_back(json::Array{kind, name});
    rows.push_back(json::Object{{"id", as_utf8(rule.id)},
                                {"subjects", std::move(subjects)},
                                {"to", rule.python.to},
                                {"unsupported", as_utf8(rule.unsupported)},
                                {"caveat", as_utf8(rule.caveat)},
                                {"hint", as_utf8(rule.hint)},
                                {"add_on", rule.python.is_add_on},
                                {"is_users", rule.is_users}});
  }
  return rows;
}

FileMap package_with_adapter(const Target& target, const fs::path& data_dir) {
  // The other parts run apart, and need not be written out.
  FileMap package = python_package(data_dir, {"build_reader", "compare", "page"});
  if (target.python_adapter.empty()) return package;
  for (auto& [path, text] : shipped_files(data_dir, target.python_adapter))
    package.emplace(fs::path(kAdapterPackage) / path, std::move(text));
  return package;
}

/// The name of a cache's entry already stands for all that is built into the program.
FileMap package_unless_built_in(const Target& target, const RuleOptions& options) {
  return options.data_dir.empty() ? FileMap() : package_with_adapter(target, options.data_dir);
}

std::string text_of(const json::Value& value) { return llvm::formatv("{0}", value); }

/// The Python files that are excluded, or lie in the project but outside its inputs.
std::vector<std::string> unconverted_python_files(const Project& project) {
  std::set<fs::path> files(project.files().begin(), project.files().end());
  if (!project.is_whole()) {
    for (const fs::path& file : list_readable_files(project.root()))
      files.insert(file.lexically_relative(project.root()));
  }
  std::vector<std::string> unconverted;
  for (const fs::path& file : files) {
    if (!is_python_name(file) || !json::isUTF8(file.native()) || *file.begin() == kRuntimeFolder)
      continue;
    if (!llvm::binary_search(project.files(), file) || project.matches_exclude(file))
      unconverted.push_back(file);
  }
  return unconverted;
}

/// In the letters of python/opferry/engine/authorship.py.
std::string origins_of(const Project& project, const fs::path& file) {
  const fs::path location = project.root() / file;
  const std::string* buffer = project.buffer_of(location);
  if (!project.options().in_place || (buffer == nullptr && !is_worth_reading(location))) return "";
  const LineOrigins origins =
      project.origins_of(file, buffer != nullptr ? *buffer : read_file(location));
  std::string letters;
  for (const Origin origin : origins.all()) {
    if (origin == Origin::kUnknown) {
      letters += '?';
    } else {
      letters += origin == Origin::kUpstream ? 'u' : 'p';
    }
  }
  return letters;
}

}  // namespace

bool is_worth_reading(const fs::path& file) {
  constexpr std::uintmax_t kLargestFile = 64 << 20;
  return is_file(file) && access(file.c_str(), R_OK) == 0 && fs::file_size(file) <= kLargestFile;
}

EngineFiles::EngineFiles(const Project& project, const Target& target) {
  std::set<fs::path> sources;
  for (const SourceFile& source : project.sources()) sources.insert(source.path);
  bool has_python = false;
  for (const fs::path& file : project.files()) {
    if (project.is_excluded(file) || !json::isUTF8(file.native())) continue;
    listed.push_back(file);
    if (is_source_name(file) || sources.contains(file)) continue;
    // With the slash, the name of a linked folder counts too.
    (project.third_party().is_vendored(file / "") ? vendored : own).push_back(file);
    if (!is_python_name(file)) continue;
    has_python = true;
    if (const std::string* text = project.buffer_of(project.root() / file))
      buffers.emplace(file, *text);
    if (!target.converts_python) continue;
    if (std::string letters = origins_of(project, file); !letters.empty())
      origins.emplace(file, std::move(letters));
  }
  if (!has_python) return;
  if (target.converts_python) unconverted = unconverted_python_files(project);
  for (const auto& [path, text] : project.options().buffers) {
    const fs::path real = real_path(path);
    if (is_python_name(real) && is_within(real, project.root()) && json::isUTF8(real.native()))
      buffers.emplace(real.lexically_relative(project.root()), text);
  }
}

PythonEngine::PythonEngine(const Project& project, const Target& target, const RuleTable& rules)
    : project_(project),
      target_(target),
      files_(project, target),
      rules_(rules),
      identity_(Cache::name("engine", package_unless_built_in(target, project.options().rules),
                            rules.python_rules(), target.python_package, target.converts_python,
                            project.options().delegate_python, project.options().assume_upstream,
                            project.root(), project.options().inputs)) {}

json::Object PythonEngine::request_for(const Question& question, const fs::path& folder) const {
  // A link gives the root a name that JSON can carry, whatever its encoding.
  fs::create_directory_symlink(project_.root(), folder / "project");
  json::Object buffers;
  for (const auto& [path, text] : question.buffers) {
    const fs::path copy = folder / "buffers" / std::to_string(buffers.size());
    write_file(copy, text);
    buffers[path] = copy.string();
  }
  const Options& options = project_.options();
  json::Object request = question.fields;
  request["root"] = (folder / "project").string();
  request["files"] = files_.listed;
  request["others"] = files_.own;
  request["vendored"] = files_.vendored;
  request["unconverted"] = files_.unconverted;
  request["buffers"] = std::move(buffers);
  json::Object origins;
  for (const auto& [path, letters] : files_.origins) origins[path] = letters;
  request["origins"] = std::move(origins);
  request["assume_upstream"] = options.assume_upstream;
  request["target"] =
      json::Object{{"module", target_.python_package},
                   {"converts_python", target_.converts_python},
                   {"adapter", target_.python_adapter.empty() ? "" : kAdapterPackage}};
  request["rules"] = rows_of(rules_);
  request["delegate"] = options.delegate_python;
  request["jobs"] = options.jobs;
  request["seconds"] = options.time_limit.count();
  request["memory"] = (folder / "memory").string();
  request["progress"] = options.on_progress ? (folder / "progress").string() : "";
  return request;
}

PythonEngine::Reply PythonEngine::ask(const Question& question, const Cache& cache) const {
  UnpackedPython python(package_with_adapter(target_, project_.options().rules.data_dir), &cache);
  const fs::path& folder = python.folder();
  const bool remembers = !question.memory.empty();
  write_file(folder / "request.json", text_of(request_for(question, folder)));
  write_file(folder / "memory",
             remembers ? cache.find<std::string>(question.memory).value_or("") : "");
  // The engine limits each file. This is for all else that it does.
  const std::chrono::seconds limit = std::min<std::chrono::seconds>(
      std::chrono::minutes(1) + project_.options().time_limit * (files_.listed.size() + 1),
      std::chrono::years(1));

  const std::jthread watch = watch_progress(folder / "progress", project_.options());
  std::string failure = "no Python was found";
  const std::vector<fs::path> interpreters = python_interpreters();
  // Starting one in vain takes as long as converting an edited file.
  const std::string choice = Cache::name("converter", target_.name, interpreters);
  std::vector<fs::path> likeliest_first = interpreters;
  std::ranges::stable_partition(likeliest_first,
                                std::bind_front(std::equal_to(), cache.find<fs::path>(choice)));
  for (const bool insists : {true, false}) {
    if (insists && (!question.needs_converter || interpreters.size() == 1)) continue;
    for (const fs::path& interpreter : insists ? likeliest_first : interpreters) {
      const ProgramResult result = python.run(
          interpreter, "opferry.driver",
          {folder / "request.json", folder / "response.json", insists ? "insist" : "make-do"},
          limit, question.cancel);
      failure = cause_of_failure(result);
      if (!result.succeeded) continue;
      if (insists && interpreter != likeliest_first.front()) cache.store(choice, interpreter, {});
      auto answer = json::parse(read_file(folder / "response.json"));
      if (!answer) throw Error("the Python engine failed: " + llvm::toString(answer.takeError()));
      if (remembers) cache.store(question.memory, read_file(folder / "memory"), {});
      return {.answer = std::move(*answer->getAsObject())};
    }
  }
  return {.failure = with_folder_replaced(failure, folder / "project", project_.root())};
}

}  // namespace opferry
