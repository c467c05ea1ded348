#include "lib/rewrite/runtime.h"

#include <llvm/ADT/StringExtras.h>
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

/// NAME.h brings NAME.cpp and NAME.cu. A kernel's also brings the sources in NAME/.
std::vector<std::string> sources_of(const std::string& header, const FileMap& files) {
  const std::string stem = fs::path(header).replace_extension();
  std::vector<std::string> sources = {stem + ".cpp", stem + ".cu"};
  if (!header.starts_with("opferry/kernels/")) return sources;
  for (auto each = files.lower_bound(stem + '/');
       each != files.end() && each->first.starts_with(stem + '/'); ++each) {
    if (each->first.ends_with(".cpp") || each->first.ends_with(".cu"))
      sources.push_back(each->first);
  }
  return sources;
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
}

std::set<std::string> Runtime::needed_by_source(const std::string& text) const {
  std::set<std::string> needed;
  for (const Include& include : scan_directives(SourceText(text)).includes) {
    needed.merge(closure(include.header, true));
  }
  return needed;
}

std::vector<Runtime::Edge> Runtime::read_edges(const std::string& file) const {
  const auto found = files_.find(file);
  if (found == files_.end()) return {};
  const std::string& text = found->second;
  std::vector<Edge> edges;
  const auto add_companions = [&](std::vector<std::string> names) {
    for (std::string& name : names) edges.push_back({std::move(name), true});
  };
  if (file.ends_with(".py") || text.find("opferry_runtime.") != std::string::npos)
    add_companions(python_modules_in(text));
  if (file.ends_with(".py")) {
    add_companions(sources_named_in(text));
    return edges;
  }
  if (file.ends_with(".cmake")) return edges;
  if (file.ends_with(".h")) add_companions(sources_of(file, files_));
  const Directives directives = scan_directives(SourceText(text));
  for (const Include& include : directives.includes) {
    if (include.form == Include::Form::kInclude)
      edges.push_back({include.header, directives.branch_at(include.name.begin) != nullptr});
  }
  return edges;
}

std::set<std::string> Runtime::closure(const std::string& start, bool follow_conditional) const {
  const std::scoped_lock lock(mutex_);
  std::set<std::string> found = {start};
  for (std::vector<std::string> pending = {start}; !pending.empty();) {
    const auto [entry, is_new] = edges_.try_emplace(std::move(pending.back()));
    pending.pop_back();
    if (is_new) entry->second = read_edges(entry->first);
    for (const Edge& edge : entry->second) {
      if ((follow_conditional || !edge.conditional) && found.insert(edge.file).second)
        pending.push_back(edge.file);
    }
  }
  return found;
}

}  // namespace opferry
