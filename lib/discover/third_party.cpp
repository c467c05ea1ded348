#include "lib/discover/third_party.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "lib/cache/cache.h"
#include "lib/discover/discovery.h"
#include "lib/discover/source_limits.h"
#include "matchers/api_name.h"
#include "opferry/convert.h"

namespace opferry {
namespace {

/// A project's own folder may be laid out like a library's, but is seldom this large.
constexpr std::size_t kHeadersOfALibrary = 100;

bool holds_vendored_trees(const fs::path& folder) {
  std::string name = llvm::StringRef(folder.filename().native()).lower();
  std::erase_if(name, [](char c) { return c == '_' || c == '-'; });
  return llvm::is_contained(
      {"thirdparty", "3rdparty", "vendor", "vendored", "external", "extern", "submodules"}, name);
}

bool is_folder(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

/// For a copy that nothing labels, as in a source archive: NAME/include/NAME, or its own licence.
bool is_laid_out_as_library(const fs::path& folder) {
  if (!is_folder(folder / "include") || is_file(folder / "__init__.py")) return false;
  for (const char* name : {"LICENSE", "LICENSE.txt", "LICENSE.TXT", "LICENSE.md", "COPYING"}) {
    if (is_file(folder / name)) return true;
  }
  const fs::path headers = folder / "include" / folder.filename();
  return is_folder(headers) && list_files(headers, headers, {}).size() >= kHeadersOfALibrary;
}

/// The folders of a C++ library that its users do not compile.
bool is_accessory(const fs::path& name) {
  return llvm::is_contained({"bench", "benchmark", "benchmarks", "doc", "docs", "example",
                             "examples", "media", "operators", "python", "samples", "scripts",
                             "test", "testing", "tests", "tools", "tutorials"},
                            name.native());
}

bool is_torch_macro(llvm::StringRef name) {
  return llvm::any_of(std::array{"TORCH_CHECK", "TORCH_INTERNAL_ASSERT", "AT_ASSERT", "AT_CHECK",
                                 "AT_CUDA_CHECK", "AT_DISPATCH_", "AT_ERROR", "C10_"},
                      [&](const char* start) { return name.starts_with(start); });
}

/// Whether `word` occurs other than as the end of a longer name.
bool has_word(llvm::StringRef text, llvm::StringRef word) {
  for (std::size_t at = text.find(word); at != llvm::StringRef::npos;
       at = text.find(word, at + 1)) {
    if (at == 0 || !llvm::isAlnum(text[at - 1])) return true;
  }
  return false;
}

bool python_names_torch(const fs::path& file) {
  const std::string text = read_file(file);
  return has_word(text, "import torch") || has_word(text, "from torch");
}

/// A folder's stamp changes when it gains or loses an entry.
void stamp_folders(const fs::path& top, FileStamps& stamps) {
  stamps.add(top);
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(top, ignored)) {
    if (!entry.is_symlink(ignored) && entry.is_directory(ignored) &&
        entry.path().filename() != ".git")
      stamp_folders(entry.path(), stamps);
  }
}

}  // namespace

bool has_device_code(const SourceText& text) {
  return llvm::any_of(text.tokens(), [&](const Token& token) {
    return llvm::is_contained({"__global__", "__device__", "<<<"}, text[token]);
  });
}

bool names_torch(const SourceText& text, const Directives& directives) {
  return llvm::any_of(directives.includes,
                      [](const Include& include) { return is_torch_header(include.header); }) ||
         llvm::any_of(text.tokens(), [&](const Token& token) {
           return is_torch_macro(text[token]) ||
                  (is_torch_namespace(text[token]) &&
                   text.bytes().compare(token.span.end, 2, "::") == 0);
         });
}

bool file_names_torch(const fs::path& file) {
  std::string bytes = is_file(file) ? read_file(file) : "";
  const auto occurs = [&](const char* word) { return has_word(bytes, word); };
  if (llvm::none_of(std::array{"torch", "at::", "c10", "ATen/", "caffe2", "TH/", "THC/", "TORCH_",
                               "AT_", "C10_"},
                    occurs))
    return false;
  if (find_refusal(bytes)) return true;  // So that it is reported.
  const SourceText text(std::move(bytes));
  return names_torch(text, scan_directives(text));
}

ThirdParty::ThirdParty(fs::path root, const Cache* cache) : root_(std::move(root)), cache_(cache) {
  if (const auto repository = nearest_folder_with(root_, {".gitmodules", ".git"}))
    add_submodules_of(*repository);
}

void ThirdParty::add_submodules_of(const fs::path& repository) const {
  if (!is_file(repository / ".gitmodules")) return;
  const std::string text = read_file(repository / ".gitmodules");
  for (const llvm::StringRef line : llvm::split(text, '\n')) {
    const auto [key, value] = line.split('=');
    const fs::path folder =
        (repository / value.trim().trim('"').rtrim('/').str()).lexically_normal();
    if (key.trim() == "path" && is_within(folder, root_))
      submodules_.insert(folder.lexically_relative(root_));
  }
}

const std::optional<fs::path>& ThirdParty::tree_of(const fs::path& folder) const {
  if (const auto known = trees_.find(folder); known != trees_.end()) return known->second;
  if (folder.empty()) return trees_[folder];
  const std::optional<fs::path>& outer = tree_of(folder.parent_path());
  add_submodules_of(root_ / folder);
  return trees_[folder] = is_tree(folder) ? folder : outer;
}

bool ThirdParty::is_tree(const fs::path& folder) const {
  return holds_vendored_trees(folder) || holds_vendored_trees(folder.parent_path()) ||
         submodules_.contains(folder) || is_file(root_ / folder / ".git") ||
         (is_laid_out_as_library(root_ / folder) && !needs_torch(folder));
}

bool ThirdParty::is_in_library(const fs::path& file) const {
  // A library's own third parties are part of it, whatever they need.
  for (std::optional<fs::path> tree = tree_of(file.parent_path()); tree;
       tree = tree_of(tree->parent_path())) {
    if (!needs_torch(*tree)) return true;
  }
  return false;
}

bool ThirdParty::needs_torch(const fs::path& tree) const {
  if (const auto known = needs_torch_.find(tree); known != needs_torch_.end()) return known->second;
  const fs::path folder = root_ / tree;
  // A folder such as third_party is no one library. Each tree in it is judged by itself.
  if (holds_vendored_trees(tree)) return true;
  const bool has_accessories = is_folder(folder / "include");
  const auto counts = [&](const fs::path& file) {
    return !has_accessories || file.filename() == "setup.py" ||
           !is_accessory(*file.lexically_relative(folder).begin());
  };
  const auto search = [&](FileStamps& stamps) {
    stamp_folders(folder, stamps);
    return llvm::any_of(list_files(folder, folder, {}), [&](const fs::path& file) {
      if (!counts(file) || (!is_python_name(file) && !is_source_name(file))) return false;
      stamps.add(file);
      return is_file(file) &&
             (is_python_name(file) ? python_names_torch(file) : file_names_torch(file));
    });
  };
  FileStamps unused;
  return needs_torch_[tree] =
             cache_ == nullptr ? search(unused)
                               : cache_->remember<bool>(Cache::name("needs-torch", folder), search);
}

fs::path ThirdParty::outermost_submodule(const fs::path& submodule) const {
  return *llvm::find_if(submodules_,
                        [&](const fs::path& each) { return is_within(submodule, each); });
}

std::vector<fs::path> ThirdParty::missing_submodules() const {
  std::vector<fs::path> missing;
  llvm::copy_if(submodules_, std::back_inserter(missing), [&](const fs::path& folder) {
    return !is_folder(root_ / folder) || fs::is_empty(root_ / folder);
  });
  return missing;
}

}  // namespace opferry
