#include "lib/python/python_files.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include "lib/base/codes.h"
#include "lib/discover/discovery.h"
#include "lib/python/messages.h"
#include "opferry/convert.h"

namespace opferry {
namespace {

namespace json = llvm::json;

bool is_build_script(const fs::path& file) { return file.filename() == "setup.py"; }

bool is_converted_name(const fs::path& file) {
  return is_python_name(file) || file.filename() == "CMakeLists.txt" ||
         file.extension() == ".cmake";
}

}  // namespace

/// Nothing for a linked folder or a dangling link, and no text of a file that cannot be read.
std::optional<std::string> PythonFiles::text_of(const std::string& file) const {
  const FileMap& buffers = engine_.files().buffers;
  if (const auto buffer = buffers.find(file); buffer != buffers.end()) return buffer->second;
  const fs::path location = project_.root() / file;
  if (!is_file(location)) return std::nullopt;
  return is_worth_reading(location) ? read_file(location) : "";
}

std::vector<std::string> PythonFiles::all_files() const {
  std::vector<std::string> files = engine_.files().own;
  llvm::append_range(files, engine_.files().vendored);
  return files;
}

FileStamps PythonFiles::stamp_all_files() const {
  FileStamps stamps;
  for (const std::string& file : all_files()) stamps.add(project_.root() / file);
  return stamps;
}

/// Whether `answer` holds for as long as `stamps` do, once they have what it sought in vain.
bool PythonFiles::can_keep(const json::Object& answer, FileStamps& stamps) const {
  if (answer.getBoolean("transient") != false || !engine_.files().buffers.empty()) return false;
  return llvm::none_of(*answer.getArray("absent"), [&](const json::Value& file) {
    const fs::path location = project_.root() / file.getAsString().value_or("").str();
    stamps.add_lookup(location);
    return is_file(location);
  });
}

InlineSources PythonFiles::find_inline_sources(const Cache& cache) const {
  if (!target_.converts_python) return {};
  const EngineFiles& files = engine_.files();
  const std::string name = engine_.entry("inline", files.listed);
  if (files.buffers.empty()) {
    if (auto known = cache.find<InlineSources>(name)) return std::move(*known);
  }
  FileStamps stamps = stamp_all_files();
  std::vector<std::string> paths = all_files();
  std::erase_if(paths, [&](const std::string& file) {
    return !is_python_name(file) ||
           !llvm::StringRef(text_of(file).value_or("")).contains("load_inline");
  });
  if (paths.empty()) return {};
  const std::optional<json::Object> answer =
      engine_
          .ask({.fields = json::Object{{"task", "inline"}, {"paths", paths}},
                .buffers = files.buffers,
                .cancel = project_.options().cancel},
               cache)
          .answer;
  if (!answer) return {};  // The conversion will fail as well, and say why.
  InlineSources sources = read_inline_sources(*answer->getObject("sources"));
  if (can_keep(*answer, stamps)) cache.store(name, sources, stamps);
  return sources;
}

PythonConversion PythonFiles::convert(const InlineResults& inlined, const Cache& cache) const {
  const EngineFiles& files = engine_.files();
  if (files.own.empty() && llvm::none_of(files.vendored, is_converted_name)) return {};
  const std::string name = engine_.entry("scripts", files.listed, files.vendored, files.unconverted,
                                         files.origins, inlined);
  if (files.buffers.empty()) {
    if (auto known = cache.find<PythonConversion>(name)) return std::move(*known);
  }
  FileStamps stamps = stamp_all_files();
  const bool has_modules = llvm::any_of(files.listed, [](const fs::path& file) {
    return is_python_name(file) && !is_build_script(file);
  });
  const PythonEngine::Reply reply =
      engine_.ask({.fields = json::Object{{"task", "convert"}, {"inline", to_json(inlined)}},
                   .buffers = files.buffers,
                   .needs_converter = has_modules && project_.options().delegate_python,
                   .memory = engine_.entry("memory"),
                   .cancel = project_.options().cancel},
                  cache);
  if (!reply.answer) return unconverted(reply.failure);
  PythonConversion conversion =
      read_conversion(*reply.answer, [&](const std::string& file) { return text_of(file); });
  if (can_keep(*reply.answer, stamps)) cache.store(name, conversion, stamps);
  return conversion;
}

PythonConversion PythonFiles::fix(const Finding& finding, const std::string& text,
                                  const InlineResults& inlined, const Cache& cache) const {
  FileMap buffers = engine_.files().buffers;
  buffers.insert_or_assign(finding.file, text);
  const PythonEngine::Reply reply =
      engine_.ask({.fields = json::Object{{"task", "fix"},
                                          {"path", finding.file},
                                          {"offset", finding.offset},
                                          {"api", finding.api},
                                          {"inline", to_json(inlined)}},
                   .buffers = std::move(buffers),
                   .needs_converter = project_.options().delegate_python},
                  cache);
  if (!reply.answer) return {};
  return read_conversion(*reply.answer, [&](const std::string& file) {
    return file == finding.file ? text : text_of(file);
  });
}

PythonConversion PythonFiles::unconverted(const std::string& failure) const {
  PythonConversion result;
  std::vector<std::string> files = all_files();
  std::erase_if(files, [&](const fs::path& file) {
    const bool is_left_anyway = is_python_name(file) && !target_.converts_python;
    return !is_build_script(file) && (is_left_anyway || !is_converted_name(file));
  });
  if (files.empty()) result.notes.push_back("only C++ was searched for PyTorch: " + failure);
  for (const std::string& file : files) {
    const bool names_torch =
        llvm::StringRef(text_of(file).value_or("")).contains_insensitive("torch");
    if (!is_build_script(file) && !names_torch) continue;
    result.findings.push_back(
        {.file = file,
         .line = 1,
         .column = 1,
         .status = Status::kUnanalysed,
         .code = is_build_script(file) ? codes::kBuildScript : codes::kParseError,
         .message = "this script could not be converted: " + failure,
         .hint = "run `opferry doctor`: Python 3.11 or later is needed"});
  }
  return result;
}

}  // namespace opferry
