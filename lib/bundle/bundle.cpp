#include "lib/bundle/bundle.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Regex.h>

#include "lib/bundle/notice.h"
#include "lib/bundle/optional_parts.h"
#include "lib/discover/discovery.h"
#include "lib/source/directives.h"
#include "opferry/convert.h"

namespace opferry {
namespace {

constexpr llvm::StringLiteral kKernels = "opferry/kernels/";

/// The runtime's modules that a header mentions, or that another module imports. A package comes
/// whole, so in a module that lies `depth` packages deep, only the imports that leave them count.
std::vector<std::string> python_modules_in(llvm::StringRef text, std::size_t depth = 0) {
  const std::string relative = "from " + std::string(depth + 1, '.');
  std::vector<std::string> files;
  for (const llvm::StringRef start : {llvm::StringRef("opferry_runtime."), {relative}}) {
    for (llvm::StringRef rest = text.split(start).second; !rest.empty();
         rest = rest.split(start).second) {
      llvm::SmallVector<llvm::StringRef> names;
      if (start == relative && rest.consume_front(" import ")) {
        llvm::SplitString(rest.split(rest.starts_with("(") ? ')' : '\n').first, names, "(, \n");
      } else {
        names.push_back(rest.take_while([](char c) { return llvm::isAlnum(c) || c == '_'; }));
      }
      for (const llvm::StringRef name : names) files.push_back(name.str() + ".py");
    }
  }
  return files;
}

/// The C++ sources that a Python module compiles as it runs.
std::vector<std::string> sources_named_in(llvm::StringRef text) {
  static const llvm::Regex kName(R"re("(opferry/[a-z0-9_/]+\.cpp)")re");
  std::vector<std::string> files;
  for (llvm::SmallVector<llvm::StringRef> match; kName.match(text, &match);) {
    files.push_back(match[1].str());
    text = text.drop_front(match[0].end() - text.begin());
  }
  return files;
}

/// NAME.h brings NAME.cpp and NAME.cu. A kernel's also brings the sources in NAME/.
std::vector<std::string> sources_of(const std::string& header, const FileMap& files) {
  const std::string stem = fs::path(header).replace_extension();
  std::vector<std::string> sources = {stem + ".cpp", stem + ".cu"};
  if (!header.starts_with(kKernels)) return sources;
  for (auto each = files.lower_bound(stem + '/');
       each != files.end() && each->first.starts_with(stem + '/'); ++each) {
    if (is_unit_name(each->first)) sources.push_back(each->first);
  }
  return sources;
}

std::vector<std::string> optional_parts_of(const std::string& file, const RuntimeFiles& runtime) {
  std::vector<std::string> parts;
  if (!file.ends_with(".h")) return parts;
  for (const auto& [header, is_conditional] : runtime.includes_of(file)) {
    if (runtime.files().contains(header) && is_optional_part(header, runtime.files().at(file)))
      parts.push_back(header);
  }
  return parts;
}

/// What must be copied wherever `file` is. Not all of these names need exist.
std::vector<std::string> direct_needs(const std::string& file, const RuntimeFiles& runtime) {
  const std::string& text = runtime.files().at(file);
  const bool is_python = file.ends_with(".py");
  std::vector<std::string> needs = python_modules_in(text, is_python ? llvm::count(file, '/') : 0);
  if (is_python) {
    if (text.find("\"opferry/") != std::string::npos)
      llvm::append_range(needs, sources_named_in(text));
  } else if (!file.ends_with(".cmake")) {
    if (file.ends_with(".h")) llvm::append_range(needs, sources_of(file, runtime.files()));
    for (const auto& [header, is_conditional] : runtime.includes_of(file)) {
      if (!is_optional_part(header, text)) needs.push_back(header);
    }
  }
  return needs;
}

}  // namespace

void Bundle::add_file(const std::string& name) {
  const FileMap& files = runtime_.files();
  if (llvm::StringRef module = name; module.consume_back(".py")) {
    const std::string package = module.str() + '/';
    for (auto each = files.lower_bound(package);
         each != files.end() && each->first.starts_with(package); ++each) {
      add_file(each->first);
    }
  }
  if (!files.contains(name) || !names_.insert(name).second) return;
  for (const std::string& need : direct_needs(name, runtime_)) add_file(need);
}

void Bundle::add_includes_of(const std::string& text) {
  const SourceText source(text);
  for (const Include& include : scan_directives(source).includes) add_file(include.header);
  add_spelled_names(source, spelled_);
}

void Bundle::add_imports_of(const std::string& text) {
  static const llvm::Regex kImport(R"(from opferry_runtime import (\([^)]*|[^#;]*))",
                                   llvm::Regex::Newline);
  llvm::StringRef rest = text;
  for (llvm::SmallVector<llvm::StringRef> match; kImport.match(rest, &match);) {
    rest = rest.drop_front(match[1].begin() - rest.begin());
    llvm::SmallVector<llvm::StringRef> names;
    llvm::SplitString(rest.starts_with("(") ? rest.split(')').first : match[1], names, "(, \r\n");
    for (const llvm::StringRef name : names) add_file(name.str() + ".py");
  }
  for (const std::string& module : python_modules_in(text)) add_file(module);
  // Its strings may hold C++, which is compiled as it runs.
  for (rest = llvm::StringRef(text).split("opferry::").second; !rest.empty();
       rest = rest.split("opferry::").second) {
    add_spelled_names(SourceText(rest.split('\n').first.str()), spelled_);
  }
}

void Bundle::add_copy_in(const fs::path& root) {
  const fs::path copy = root / kRuntimeFolder;
  if (names_.empty() || !fs::is_directory(copy)) return;
  for (const fs::path& file : list_readable_files(copy, false))
    add_file(file.lexically_relative(copy));
}

Bundle Bundle::completed() const {
  Bundle whole(runtime_);
  whole.names_ = names_;
  for (const std::string& name : names_) {
    for (const std::string& part : optional_parts_of(name, runtime_)) {
      if (!whole.names_.contains(part) &&
          declares_any(SourceText(runtime_.files().at(part)), spelled_))
        whole.add_file(part);
    }
  }
  return whole;
}

FileMap Bundle::files() const {
  const Bundle whole = completed();
  FileMap files;
  for (const std::string& name : whole.names_) files.emplace(name, runtime_.files().at(name));
  if (llvm::json::Object sources = whole.kernel_sources(); !sources.empty()) {
    const llvm::json::Value list =
        llvm::json::Object{{"version", 1}, {"sources", std::move(sources)}};
    files.emplace((kKernels + "sources.json").str(), llvm::formatv("{0:2}\n", list));
  }
  for (auto& [name, text] : files) text = with_notice(name, std::move(text));
  return files;
}

llvm::json::Object Bundle::kernel_sources() const {
  llvm::json::Object by_header;
  for (llvm::StringRef header : names_) {
    Bundle alone(runtime_);
    if (header.starts_with(kKernels) && header.ends_with(".h")) alone.add_file(header.str());
    llvm::json::Array sources;
    for (llvm::StringRef name : alone.names_) {
      if (name.consume_front(kKernels) && is_unit_name(name.str()))
        sources.emplace_back(name.str());
    }
    if (!sources.empty()) by_header[header.drop_front(kKernels.size())] = std::move(sources);
  }
  return by_header;
}

std::vector<FileChange> Bundle::changes_to(const Project& project) const {
  std::vector<FileChange> changes;
  for (auto& [name, bytes] : files()) {
    FileChange change = {fs::path(kRuntimeFolder) / name, std::nullopt, std::move(bytes)};
    if (const fs::path copy = project.root() / change.path; is_file(copy))
      change.before = read_file(copy);
    if (change.before != change.after || !llvm::binary_search(project.files(), change.path))
      changes.push_back(std::move(change));
  }
  return changes;
}

}  // namespace opferry
