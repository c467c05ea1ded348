#include "lib/discover/build_files.h"

#include <clang/Tooling/JSONCompilationDatabase.h>
#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>
#include <unistd.h>

#include "lib/cache/unpacked_python.h"
#include "opferry/convert.h"
#include "opferry/error.h"

namespace opferry {
namespace {

namespace json = llvm::json;

bool may_be_build_file(const fs::path& file) {
  return file.filename() == "CMakeLists.txt" || file.extension() == ".py";
}

bool is_build_file(const fs::path& file) {
  return is_file(file) && access(file.c_str(), R_OK) == 0 &&
         (file.filename() == "CMakeLists.txt" || file.filename() == "setup.py" ||
          read_file(file).find("cpp_extension") != std::string::npos);
}

/// A link gives the root a name that JSON can carry, whatever its encoding.
class Response {
 public:
  Response(json::Value value, fs::path root, fs::path link)
      : value_(std::move(value)), root_(std::move(root)), link_(std::move(link)) {}

  std::vector<DeclaredTarget> targets() const {
    std::vector<DeclaredTarget> targets;
    for (const json::Value& entry : *value_.getAsObject()->getArray("targets")) {
      const json::Object& fields = *entry.getAsObject();
      const fs::path file = root_ / fields.getString("file")->str();
      targets.push_back({.declared_in = file,
                         .line = static_cast<unsigned>(fields.getInteger("line").value_or(1)),
                         .directory = file.parent_path(),
                         .sources = paths(entry, "sources"),
                         .cxx = words(entry, "cxx"),
                         .nvcc = words(entry, "nvcc"),
                         .has_cuda = fields.getBoolean("cuda") == true,
                         .are_sources_known = fields.getBoolean("all_sources_known") == true,
                         .are_flags_known = fields.getBoolean("all_flags_known") == true});
    }
    return targets;
  }

  std::vector<std::string> gaps() const {
    std::vector<std::string> gaps;
    for (const json::Value& entry : *value_.getAsObject()->getArray("problems")) {
      const json::Object& fields = *entry.getAsObject();
      gaps.push_back(
          fmt::format("{}:{}: the build's flags may be incomplete: {}",
                      fields.getString("file")->str(), *fields.getInteger("line"),
                      with_folder_replaced(fields.getString("message")->str(), link_, root_)));
    }
    return gaps;
  }

  std::vector<fs::path> files_read() const { return paths(value_, "read"); }

 private:
  std::vector<std::string> words(const json::Value& object, llvm::StringRef key) const {
    std::vector<std::string> words;
    for (const json::Value& word : *object.getAsObject()->getArray(key))
      words.push_back(with_folder_replaced(word.getAsString()->str(), link_, root_));
    return words;
  }

  std::vector<fs::path> paths(const json::Value& object, llvm::StringRef key) const {
    std::vector<fs::path> paths;
    for (const std::string& word : words(object, key)) paths.push_back(root_ / word);
    return paths;
  }

  json::Value value_;
  fs::path root_;
  fs::path link_;
};

/// The package is written out for each reading, so it goes without the parts that convert.
FileMap readers_package(const fs::path& data_dir) {
  return python_package(data_dir, {"builds", "compare", "driver", "engine", "leftovers", "page"});
}

std::optional<Response> ask_reader(const fs::path& root, const std::vector<fs::path>& files,
                                   const FileMap& package, const Options& options,
                                   const Cache& cache) {
  UnpackedPython unpacked(package, &cache);
  const fs::path link = unpacked.folder() / "project";
  fs::create_directory_symlink(root, link);
  json::Array names;
  for (const fs::path& file : files) names.emplace_back(file.lexically_relative(root).string());
  const fs::path request = unpacked.folder() / "request.json";
  const fs::path response = unpacked.folder() / "response.json";
  write_file(request, llvm::formatv("{0}", json::Value(json::Object{{"root", link.string()},
                                                                    {"files", std::move(names)}}))
                          .str());
  for (const fs::path& python : python_interpreters()) {
    // The reader limits each file by itself.
    if (!unpacked
             .run(python, "opferry.build_reader", {request, response}, std::chrono::minutes(1),
                  options.cancel)
             .succeeded)
      continue;
    auto value = json::parse(read_file(response));
    if (value) return Response(std::move(*value), root, link);
    llvm::consumeError(value.takeError());
  }
  return std::nullopt;
}

}  // namespace

DeclaredBuild read_build_files(const fs::path& root, const std::vector<fs::path>& candidates,
                               const Options& options, const Cache& cache) {
  std::vector<fs::path> files;
  llvm::copy_if(candidates, std::back_inserter(files), [&](const fs::path& file) {
    return may_be_build_file(file) && json::isUTF8(file.lexically_relative(root).native());
  });
  if (files.empty()) return {};
  const fs::path& data_dir = options.rules.data_dir;
  const std::string name =  // It already depends on what is built in.
      Cache::name("build", root, files, data_dir.empty() ? FileMap() : readers_package(data_dir));
  if (auto known = cache.find<DeclaredBuild>(name)) return std::move(*known);

  FileStamps read;
  for (const fs::path& file : files) read.add(file);
  llvm::erase_if(files, std::not_fn(is_build_file));
  DeclaredBuild build;
  if (!files.empty()) {
    const std::optional<Response> response =
        ask_reader(root, files, readers_package(data_dir), options, cache);
    if (!response) return {.gaps = {"no Python could read the build files"}};
    for (const fs::path& file : response->files_read()) read.add(file);
    build = {response->targets(), response->gaps()};
  }
  cache.store(name, build, read);
  return build;
}

std::vector<DeclaredTarget> read_compile_database(fs::path path) {
  if (fs::is_directory(path)) path /= "compile_commands.json";
  if (!is_file(path))
    throw Error(fmt::format("there is no compile database at '{}'", path.string()));
  std::string problem;
  const auto database = clang::tooling::JSONCompilationDatabase::loadFromFile(
      path.string(), problem, clang::tooling::JSONCommandLineSyntax::AutoDetect);
  if (!database)
    throw Error(fmt::format("'{}' is no compile database: {}", path.string(), problem));

  std::vector<DeclaredTarget> targets;
  for (clang::tooling::CompileCommand& command : database->getAllCompileCommands()) {
    const fs::path directory = fs::absolute(path).parent_path() / command.Directory;
    const fs::path source = (directory / command.Filename).lexically_normal();
    std::vector<std::string>& words = command.CommandLine;
    words.erase(words.begin(), llvm::find_if(words, [](const std::string& word) {
                  return word.starts_with('-') || word.starts_with('@');
                }));
    std::erase_if(words, [&](const std::string& word) {
      return (directory / word).lexically_normal() == source;
    });
    targets.push_back({.declared_in = fs::absolute(path),
                       .directory = directory,
                       .sources = {source},
                       .cxx = words,
                       .nvcc = words,
                       .has_cuda = true});
  }
  return targets;
}

}  // namespace opferry
