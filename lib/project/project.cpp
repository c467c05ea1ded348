#include "lib/project/project.h"

#include <fmt/format.h>
#include <fnmatch.h>
#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <set>

#include "lib/project/discovery.h"
#include "matchers/api_name.h"
#include "opferry/convert.h"
#include "opferry/error.h"

namespace opferry {
namespace {

fs::path real_path(const fs::path& path) {
  std::error_code ignored;
  return fs::weakly_canonical(fs::absolute(path, ignored), ignored);
}

fs::path common_folder(const std::vector<fs::path>& paths) {
  fs::path folder = fs::is_directory(paths.front()) ? paths.front() : paths.front().parent_path();
  for (const fs::path& path : paths) {
    while (!is_within(path, folder)) folder = folder.parent_path();
  }
  return folder;
}

bool names_torch(const SourceFile& file) {
  return llvm::any_of(file.directives.includes,
                      [](const Include& i) { return is_torch_header(i.header); }) ||
         llvm::any_of(file.text.tokens(), [&](const Token& token) {
           return is_torch_namespace(file.text[token]) &&
                  file.text.bytes().compare(token.span.end, 2, "::") == 0;
         });
}

std::ptrdiff_t shared_depth(const fs::path& a, const fs::path& b) {
  return std::distance(a.begin(), std::ranges::mismatch(a, b).in1);
}

}  // namespace

SourceFile::SourceFile(FileId file_id, fs::path relative_path, fs::path absolute_path,
                       std::string bytes)
    : id(file_id),
      path(std::move(relative_path)),
      location(std::move(absolute_path)),
      text(std::move(bytes)),
      directives(scan_directives(text)) {
  bool follows_type = false;
  for (const Token& token : text.tokens()) {
    const std::string_view word = text[token];
    if (word == "Tensor" || (follows_type && token.kind == Token::Kind::kIdentifier))
      tensor_names.insert(word);
    follows_type = word == "Tensor" || (follows_type && word == "&");
  }
}

bool SourceFile::is_header() const { return !is_unit_name(path); }

bool SourceFile::is_cuda() const {
  if (has_extension(path, {".cu", ".cuh"})) return true;
  return is_header() && llvm::any_of(text.tokens(), [&](const Token& token) {
           return llvm::is_contained({"__global__", "__device__", "<<<"}, text[token]);
         });
}

Project::Project(const Options& options, const std::vector<fs::path>& context) : options_(options) {
  if (options.inputs.empty()) throw Error("no input was given");
  for (const auto& [path, bytes] : options.buffers) buffers_[real_path(path)] = &bytes;
  std::vector<fs::path> inputs;
  for (const fs::path& input : options.inputs) {
    if (!is_source_name(input) && buffers_.contains(real_path(input))) {
      throw Error(fmt::format("'{}' is not named like a C++ or CUDA file", input.string()));
    }
    const bool is_new = !is_file(input) && has_text(input);
    inputs.push_back(is_new ? real_path(input) : resolve_input(input));
  }
  root_ = options.root.empty() ? common_folder(inputs) : resolve_input(options.root);
  for (const fs::path& input : inputs) {
    if (!is_within(input, root_)) {
      throw Error(fmt::format("'{}' is outside the project '{}'", input.string(), root_.string()));
    }
    for (const fs::path& file :
         fs::is_directory(input) ? list_files(input, root_, options) : std::vector{input}) {
      files_.push_back(file.lexically_relative(root_));
    }
  }
  std::ranges::sort(files_);
  for (const fs::path& file : std::vector(files_)) {
    by_file_name_.emplace(file.filename(), file);
    if (is_source_name(file)) add_source(file);
  }
  // This finds further sources: headers beside the files given, and those with unusual names.
  FileId id = 0;
  for (; id < sources_.size(); ++id) resolve_includes(id);
  const std::set<fs::path> listed(files_.begin(), files_.end());

  for (const fs::path& file : context) add_source(file.lexically_relative(root_));
  for (; id < sources_.size(); ++id) {
    sources_[id].is_context = true;
    resolve_includes(id);
  }
  files_.assign(listed.begin(), listed.end());
}

bool Project::has_text(const fs::path& path) const {
  return is_file(path) || (!buffers_.empty() && buffers_.contains(real_path(path)));
}

std::optional<FileId> Project::add_source(const fs::path& relative) {
  if (is_excluded(relative) || !has_text(root_ / relative)) return std::nullopt;
  const fs::path real = real_path(root_ / relative);
  files_.push_back(relative);
  if (const auto known = by_real_path_.find(real); known != by_real_path_.end()) {
    return known->second;
  }
  const fs::path path = is_within(real, root_) ? real.lexically_relative(root_) : relative;
  if (is_excluded(path)) return std::nullopt;
  files_.push_back(path);

  const auto buffer = buffers_.find(real);
  std::string bytes = buffer == buffers_.end() ? read_file(real) : *buffer->second;
  std::optional<Refusal> refusal = find_refusal(bytes);
  const auto id = static_cast<FileId>(sources_.size());
  SourceFile& source =
      sources_.emplace_back(id, path, root_ / path, refusal ? "" : std::move(bytes));
  source.is_library = source.is_header() && is_vendored(root_, path) && !names_torch(source);
  if (!source.is_library) source.refusal = std::move(refusal);
  by_real_path_.emplace(real, id);
  return id;
}

std::optional<fs::path> Project::find_include_dir(const SourceFile& includer,
                                                  const Include& include) const {
  fs::path own_folder = includer.location.parent_path();
  if (!include.angled && has_text(own_folder / include.header)) return own_folder;
  if (is_torch_header(include.header)) return std::nullopt;

  std::optional<fs::path> nearest;
  const std::string suffix = "/" + include.header;
  for (const auto& [name, file] :
       llvm::make_range(by_file_name_.equal_range(fs::path(include.header).filename()))) {
    const std::string location = root_ / file;
    if (!location.ends_with(suffix)) continue;
    const fs::path folder = location.substr(0, location.size() - suffix.size());
    if (!nearest || shared_depth(folder, own_folder) > shared_depth(*nearest, own_folder)) {
      nearest = folder;
    }
  }
  // Where only some files were given, the project's other files are not listed.
  for (fs::path up = own_folder; !nearest && is_within(up, root_) && up.has_relative_path();
       up = up.parent_path()) {
    for (const fs::path& folder : {up, up / "include"}) {
      if (!nearest && is_file(folder / include.header)) nearest = folder;
    }
  }
  return nearest;
}

void Project::resolve_includes(FileId id) {
  SourceFile& source = sources_[id];
  for (const Include& include : source.directives.includes) {
    std::optional<FileId> target;
    if (const std::optional<fs::path> folder = find_include_dir(source, include)) {
      const fs::path found = *folder / include.header;
      const fs::path location = real_path(found.parent_path()) / found.filename();
      if (is_within(location, root_)) target = add_source(location.lexically_relative(root_));
      source.include_dirs.push_back(*folder);
    }
    source.included.push_back(target);
  }
}

std::optional<FileId> Project::find(const fs::path& path) const {
  const auto found = by_real_path_.find(real_path(path));
  if (found == by_real_path_.end() || sources_[found->second].is_library) return std::nullopt;
  return found->second;
}

bool Project::is_excluded(const fs::path& relative) const {
  const auto matches = [](std::string_view glob, const fs::path& path) {
    if (glob.starts_with("./")) glob.remove_prefix(2);
    if (glob.ends_with('/')) glob.remove_suffix(1);
    return fnmatch(std::string(glob).c_str(), path.c_str(), 0) == 0;
  };
  for (fs::path path = relative; !path.empty(); path = path.parent_path()) {
    if (path.filename() == kRuntimeFolder) return true;
    for (const std::string& glob : options_.excludes) {
      // `**/name` also stands for `name` at the root.
      const std::string_view tail =
          glob.starts_with("**/") ? std::string_view(glob).substr(3) : glob;
      if (matches(glob, path) || matches(tail, path) || matches(glob, path.filename()) ||
          (glob.starts_with('/') && matches(glob, root_ / path))) {
        return true;
      }
    }
  }
  return false;
}

std::vector<FileId> Project::reachable_from(FileId file) const {
  std::vector<FileId> order = {file};
  std::set<FileId> seen = {file};
  for (std::size_t i = 0; i < order.size(); ++i) {
    for (const std::optional<FileId> next : sources_[order[i]].included) {
      if (next && seen.insert(*next).second) order.push_back(*next);
    }
  }
  return order;
}

}  // namespace opferry
