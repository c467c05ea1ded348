#include "lib/discover/discovery.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include <map>
#include <set>

#include "lib/discover/foreign_trees.h"
#include "lib/discover/gitignore.h"
#include "lib/discover/third_party.h"
#include "lib/source/directives.h"
#include "opferry/convert.h"
#include "opferry/error.h"
#include "opferry/settings.h"
#include "opferry/sync.h"

namespace opferry {
namespace {

/// Git's folder, a port's record, and what a run that is writing, or was killed, has staged.
bool is_bookkeeping(const fs::path& path) {
  const std::string name = path.filename();
  return name == ".git" || name == kRecordFolder ||
         (name.starts_with(".opferry-") && name.ends_with(".tmp"));
}

void walk(const fs::path& folder, const GitIgnore& ignored, const Options& options, bool may_skip,
          std::vector<fs::path>& files) {
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    const fs::path& path = entry.path();
    const bool is_folder = !entry.is_symlink() && entry.is_directory();
    if (is_bookkeeping(path) || ignored.ignores(path, is_folder)) continue;
    if (entry.is_symlink() || entry.is_regular_file()) {
      files.push_back(path);
    } else if (is_folder && !llvm::is_contained(options.hidden, path) && !is_foreign_tree(path)) {
      walk(path, options.honour_gitignore ? ignored.within(path) : ignored, options, may_skip,
           files);
    }
  }
  if (error && !may_skip)
    throw Error(fmt::format("cannot read '{}': {}", folder.string(), error.message()));
}

std::vector<fs::path> list(const fs::path& folder, const fs::path& root, const Options& options,
                           bool may_skip) {
  const fs::path top = nearest_folder_with(root, {".git"}).value_or(root);
  std::vector<fs::path> files;
  walk(folder, options.honour_gitignore ? GitIgnore::down_to(folder, top) : GitIgnore(), options,
       may_skip, files);
  std::ranges::sort(files);
  return files;
}

bool has_extension_in_any_case(const fs::path& path,
                               std::initializer_list<std::string_view> extensions) {
  return llvm::is_contained(extensions, llvm::StringRef(path.extension().native()).lower());
}

}  // namespace

bool is_unit_name(const fs::path& path) {
  return path.extension() == ".C" ||
         has_extension_in_any_case(path, {".cpp", ".cc", ".cxx", ".c++", ".cp", ".cu"});
}

bool is_source_name(const fs::path& path) {
  return is_unit_name(path) || is_cuda_name(path) ||
         has_extension_in_any_case(
             path, {".h", ".hpp", ".hh", ".hxx", ".h++", ".inl", ".ipp", ".tpp", ".tcc", ".txx"});
}

bool is_python_name(const fs::path& path) { return path.extension() == ".py"; }

bool is_cuda_name(const fs::path& path) {
  return has_extension_in_any_case(path, {".cu", ".cuh", ".cuhpp", ".cuinl"});
}

fs::path resolve_input(const fs::path& input) {
  std::error_code error;
  fs::path real = fs::canonical(input, error);
  if (error) throw Error(fmt::format("cannot read '{}': {}", input.string(), error.message()));
  if (fs::is_directory(real)) return real;
  if (!is_file(real)) throw Error(fmt::format("'{}' is not a file or folder", input.string()));
  return fs::canonical(fs::absolute(input).parent_path()) / input.filename();
}

std::vector<fs::path> list_files(const fs::path& folder, const fs::path& root,
                                 const Options& options) {
  std::vector<fs::path> files = list(folder, root, options, false);
  if (!options.honour_gitignore) return files;
  for (fs::path& file : tracked_despite_patterns(folder)) {
    if (is_file(file) && llvm::none_of(file.lexically_relative(folder), is_bookkeeping))
      files.push_back(std::move(file));
  }
  std::ranges::sort(files);
  files.erase(llvm::unique(files), files.end());
  return files;
}

std::vector<fs::path> list_readable_files(const fs::path& root, bool honour_gitignore) {
  return list(root, root, {.honour_gitignore = honour_gitignore}, true);
}

std::vector<fs::path> files_on_the_way_up(const std::vector<fs::path>& paths, const fs::path& top) {
  std::set<fs::path> folders;
  for (const fs::path& path : paths) {
    for (fs::path up = path.parent_path(); is_within(up, top) && folders.insert(up).second;)
      up = up.parent_path();
  }
  std::vector<fs::path> files;
  for (const fs::path& folder : folders) {
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
      if (entry.is_regular_file(ignored)) files.push_back(entry.path());
    }
  }
  return files;
}

std::vector<fs::path> find_includers(const std::vector<fs::path>& headers, const fs::path& root) {
  const ThirdParty third_party(root);
  std::multimap<fs::path, fs::path> by_included_name;
  for (const fs::path& file : list_readable_files(root)) {
    if (!is_source_name(file) || !is_file(file) ||
        third_party.is_vendored(file.lexically_relative(root)))
      continue;
    for (const Include& include : scan_directives(SourceText(read_file(file))).includes) {
      by_included_name.emplace(fs::path(include.header).filename(), file);
    }
  }
  std::set<fs::path> units;
  for (const fs::path& header : headers) {
    std::vector<fs::path> chain = {header};
    for (std::size_t i = 0; i < chain.size() && !is_unit_name(chain.back()); ++i) {
      for (const auto& [name, includer] :
           llvm::make_range(by_included_name.equal_range(chain[i].filename()))) {
        if (!is_unit_name(chain.back()) && !llvm::is_contained(chain, includer))
          chain.push_back(includer);
      }
    }
    if (chain.size() > 1) units.insert(chain.back());
  }
  return {units.begin(), units.end()};
}

std::optional<fs::path> find_project_root(const fs::path& path) {
  return nearest_folder_with(real_folder_of(path), {kSettingsFile, kRuntimeFolder, kRecordFile,
                                                    "setup.py", "pyproject.toml", ".git"});
}

}  // namespace opferry
