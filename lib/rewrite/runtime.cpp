#include "lib/rewrite/runtime.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/iterator_range.h>
#include <llvm/Support/Regex.h>

#include "lib/source/directives.h"

namespace opferry {

namespace {

/// The runtime's Python modules that a header mentions, or that another module imports.
std::vector<std::string> python_modules_in(llvm::StringRef text) {
  static const llvm::Regex kMention(
      R"((opferry_runtime\.|from \.)([a-z0-9_]+)|from \. import ([a-z0-9_, ]+|\([^)]*))");
  std::vector<std::string> files;
  for (llvm::SmallVector<llvm::StringRef> match; kMention.match(text, &match);) {
    llvm::SmallVector<llvm::StringRef> names;
    llvm::SplitString(match[2].empty() ? match[3] : match[2], names, "(, \n");
    for (const llvm::StringRef name : names) files.push_back(name.str() + ".py");
    text = text.drop_front(match[0].end() - text.begin());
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

}  // namespace

Runtime::Runtime(const Target& target, const fs::path& data_dir) {
  for (const std::string& folder : target.runtime_folders) {
    for (auto& [path, bytes] : bundled_files(data_dir, "runtime/" + folder)) {
      files_.insert_or_assign(path, std::move(bytes));
    }
  }
  for (auto& [path, bytes] : bundled_files(data_dir, "kernels/opferry"))
    files_.emplace("opferry/" + path, std::move(bytes));
  for (const auto& [path, bytes] : files_) {
    if (path.ends_with(".py")) {
      for (const std::string& source : sources_named_in(bytes))
        includes_.emplace(path, Edge{source, true});
    }
    if (path.ends_with(".h") && bytes.find("opferry_runtime.") != std::string::npos) {
      for (const std::string& module : python_modules_in(bytes))
        includes_.emplace(path, Edge{module, true});
    }
    const bool is_source = path.ends_with(".cpp") || path.ends_with(".cu");
    if (!is_source && !path.ends_with(".h") && !path.ends_with(".cuh")) continue;
    // A source file goes wherever the header of its name does.
    if (is_source) includes_.emplace(fs::path(path).replace_extension(".h"), Edge{path, true});
    // A kernel may also have a folder of them.
    if (is_source && path.starts_with("opferry/kernels/"))
      includes_.emplace(fs::path(path).parent_path().concat(".h"), Edge{path, true});
    const Directives directives = scan_directives(SourceText(bytes));
    for (const Include& include : directives.includes) {
      includes_.emplace(path,
                        Edge{include.header, directives.branch_at(include.name.begin) != nullptr});
    }
  }
}

std::set<std::string> Runtime::needed_by_source(const std::string& text) const {
  std::set<std::string> needed;
  for (const Include& include : scan_directives(SourceText(text)).includes) {
    needed.merge(closure(include.header, true));
  }
  return needed;
}

std::set<std::string> Runtime::closure(const std::string& header, bool follow_conditional) const {
  std::set<std::string> found = {header};
  for (std::vector<std::string> pending = {header}; !pending.empty();) {
    const std::string file = std::move(pending.back());
    pending.pop_back();
    const auto edges = includes_.equal_range(file);
    if (file.ends_with(".py") && files_.contains(file)) {
      for (const std::string& module : python_modules_in(files_.at(file))) {
        if (found.insert(module).second) pending.push_back(module);
      }
    }
    for (const auto& [from, edge] : llvm::make_range(edges)) {
      if ((follow_conditional || !edge.conditional) && found.insert(edge.header).second) {
        pending.push_back(edge.header);
      }
    }
  }
  return found;
}

}  // namespace opferry
