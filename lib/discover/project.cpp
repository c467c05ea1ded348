#include "lib/discover/project.h"

#include <fmt/format.h>
#include <fnmatch.h>
#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <set>

#include "lib/discover/discovery.h"
#include "matchers/api_name.h"
#include "opferry/convert.h"
#include "opferry/error.h"
#include "opferry/sync.h"

namespace opferry {
namespace {

using Buffers = std::map<fs::path, const std::string*>;

Buffers buffers_by_real_path(const Options& options) {
  Buffers buffers;
  for (const auto& [path, bytes] : options.buffers) buffers[real_path(path)] = &bytes;
  return buffers;
}

std::vector<fs::path> resolve_inputs(const Options& options, const Buffers& buffers) {
  if (options.inputs.empty()) throw Error("no input was given");
  std::vector<fs::path> inputs;
  for (const fs::path& input : options.inputs) {
    const bool has_buffer = buffers.contains(real_path(input));
    if (has_buffer && !is_source_name(input) && !is_python_name(input))
      throw Error(fmt::format("'{}' is not named like a C++, CUDA or Python file", input.string()));
    inputs.push_back(has_buffer && !is_file(input) ? real_path(input) : resolve_input(input));
  }
  return inputs;
}

fs::path common_folder(const std::vector<fs::path>& paths) {
  fs::path folder = fs::is_directory(paths.front()) ? paths.front() : paths.front().parent_path();
  for (const fs::path& path : paths) {
    while (!is_within(path, folder)) folder = folder.parent_path();
  }
  return folder;
}

bool is_header_name(const fs::path& path) {
  return !is_unit_name(path) && path.extension() != ".c";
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

bool SourceFile::is_header() const { return is_header_name(path); }

bool SourceFile::is_cuda() const {
  return is_cuda_name(path) || (is_header() && has_device_code(text));
}

std::vector<FileId> SourceFile::headers() const {
  std::vector<FileId> all = forced_includes;
  for (const std::optional<FileId> header : included) {
    if (header) all.push_back(*header);
  }
  return all;
}

Project::Project(const Options& options, const Cache& cache, const std::vector<fs::path>& context,
                 OriginFinder find_origins)
    : options_(options),
      buffers_(buffers_by_real_path(options)),
      inputs_(resolve_inputs(options, buffers_)),
      root_(options.root.empty() ? common_folder(inputs_) : resolve_input(options.root)),
      find_origins_(std::move(find_origins)),
      foreign_trees_(root_),
      third_party_(root_, &cache),
      outlines_(cache, root_),
      is_root_indexed_(is_whole()) {
  for (const fs::path& input : inputs_) {
    if (!is_within(input, root_)) {
      throw Error(fmt::format("'{}' is outside the project '{}'", input.string(), root_.string()));
    }
    for (const fs::path& file :
         fs::is_directory(input) ? list_files(input, root_, options) : std::vector{input}) {
      files_.push_back(file.lexically_relative(root_));
    }
  }
  std::ranges::sort(files_);
  read_build(cache);
  for (const fs::path& file : std::vector(files_)) {
    by_file_name_.emplace(file.filename(), file);
    if (starts_as_source(file)) add_source(file);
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
  outlines_.save();
}

void Project::read_build(const Cache& cache) {
  DeclaredBuild declared;
  if (!options_.compile_database.empty()) {
    declared.targets = read_compile_database(options_.compile_database);
  } else if (llvm::any_of(files_, [](const fs::path& file) {
               return is_source_name(file) || file.extension() == ".c";
             })) {
    // The build may lie above what was given, as it does for a file that a hook passes.
    const fs::path top = find_project_root(root_).value_or(root_);
    std::vector<fs::path> candidates = files_on_the_way_up(inputs_, top);
    for (const fs::path& file : files_) {
      if (!is_excluded(file)) candidates.push_back(root_ / file);
    }
    llvm::sort(candidates);
    candidates.erase(llvm::unique(candidates), candidates.end());
    declared = read_build_files(top, candidates, options_, cache);
  }
  build_ = Build(std::move(declared), root_, options_.compiler_flags);
}

/// Any other file becomes a source only if one of these includes it.
bool Project::starts_as_source(const fs::path& relative) const {
  const fs::path location = root_ / relative;
  // PyTorch's build compiles C files as C++.
  const bool is_c = relative.extension() == ".c";
  if ((!is_c && !is_source_name(relative)) || matches_exclude(relative)) return false;
  if (build_.compiles(location)) return true;
  return !third_party_.is_in_library(relative) && (!is_c || file_names_torch(location));
}

bool Project::is_whole() const {
  return options_.root.empty() || llvm::is_contained(inputs_, root_);
}

const std::string* Project::buffer_of(const fs::path& path) const {
  const auto found = buffers_.empty() ? buffers_.end() : buffers_.find(real_path(path));
  return found == buffers_.end() ? nullptr : found->second;
}

bool Project::has_text(const fs::path& path) {
  const auto [entry, is_new] = has_text_.try_emplace(path);
  if (is_new) entry->second = is_file(path) || buffer_of(path) != nullptr;
  return entry->second;
}

std::optional<FileId> Project::add_source(const fs::path& relative) {
  if (matches_exclude(relative) || !has_text(root_ / relative)) return std::nullopt;
  const fs::path real = real_path(root_ / relative);
  files_.push_back(relative);
  if (const auto known = by_real_path_.find(real); known != by_real_path_.end()) {
    return known->second;
  }
  const fs::path path = is_within(real, root_) ? real.lexically_relative(root_) : relative;
  if (matches_exclude(path)) return std::nullopt;
  files_.push_back(path);

  const auto buffer = buffers_.find(real);
  const auto id = static_cast<FileId>(sources_.size());
  by_real_path_.emplace(real, id);
  if (is_header_name(path) && third_party_.is_vendored(path)) {
    if (auto outline =
            buffer == buffers_.end() ? outlines_.of(real) : outline_of(*buffer->second)) {
      sources_.emplace_back(id, path, root_ / path, std::move(*outline)).is_library = true;
      return id;
    }
  }
  std::string bytes = buffer == buffers_.end() ? read_file(real) : *buffer->second;
  std::optional<Refusal> refusal = find_refusal(bytes);
  SourceFile& source =
      sources_.emplace_back(id, path, root_ / path, refusal ? "" : std::move(bytes));
  source.refusal = std::move(refusal);
  source.origins = origins_of(path, source.text.bytes());
  return id;
}

std::optional<FileId> Project::add_included(const fs::path& path) {
  const auto [entry, is_new] = included_.try_emplace(path);
  if (!is_new) return entry->second;
  const fs::path location = real_path(path.parent_path()) / path.filename();
  if (is_within(location, root_)) entry->second = add_source(location.lexically_relative(root_));
  return entry->second;
}

/// Where only some files were given, the project's others are listed once an include needs them.
void Project::index_unlisted_files() {
  if (std::exchange(is_root_indexed_, true)) return;
  by_file_name_.clear();
  for (const fs::path& file : list_readable_files(root_))
    by_file_name_.emplace(file.filename(), file.lexically_relative(root_));
  for (const fs::path& file : files_) by_file_name_.emplace(file.filename(), file);
}

std::optional<fs::path> Project::guess_include_dir(const fs::path& from,
                                                   const std::string& header) {
  if (fs::path(header).has_extension()) index_unlisted_files();
  std::optional<fs::path> nearest;
  const std::string suffix = "/" + header;
  for (const auto& [name, file] :
       llvm::make_range(by_file_name_.equal_range(fs::path(header).filename()))) {
    const std::string location = root_ / file;
    if (!location.ends_with(suffix)) continue;
    const fs::path folder = location.substr(0, location.size() - suffix.size());
    if (!nearest || shared_depth(folder, from) > shared_depth(*nearest, from)) nearest = folder;
  }
  // Git may ignore the header, or the root may not be listed.
  for (fs::path up = from; !nearest && is_within(up, root_) && up.has_relative_path();
       up = up.parent_path()) {
    for (const fs::path& folder : {up, up / "include"}) {
      if (!nearest && has_text(folder / header)) nearest = folder;
    }
  }
  return nearest;
}

void Project::resolve_includes(FileId id) {
  SourceFile& source = sources_[id];
  const fs::path own_folder = source.location.parent_path();
  const CompilerFlags flags = build_.flags_for(source.location, source.is_cuda());
  const std::vector<fs::path> search_path = flags.include_dirs();
  const auto resolve = [&](const std::string& header, bool angled) -> std::optional<FileId> {
    const auto holds_it = [&](const fs::path& folder) { return has_text(folder / header); };
    std::optional<fs::path> folder;
    if (!angled && holds_it(own_folder)) {
      folder = own_folder;
    } else if (!is_torch_header(header)) {
      const auto named = llvm::find_if(search_path, holds_it);
      folder = named != search_path.end() ? *named : guess_include_dir(own_folder, header);
    }
    if (!folder) return std::nullopt;
    source.include_dirs.push_back(*folder);
    return add_included(*folder / header);
  };
  for (const Include& include : source.directives.includes)
    source.included.push_back(resolve(include.header, include.angled));
  if (source.is_header()) return;
  for (const std::string& header : flags.forced_includes()) {
    if (const std::optional<FileId> target = resolve(header, false))
      source.forced_includes.push_back(*target);
  }
}

std::optional<FileId> Project::find(const fs::path& path) const {
  const auto found = by_real_path_.find(real_path(path));
  if (found == by_real_path_.end() || sources_[found->second].is_library) return std::nullopt;
  return found->second;
}

bool Project::is_excluded(const fs::path& relative) const {
  return matches_exclude(relative) || third_party_.is_in_library(relative);
}

bool Project::matches_exclude(const fs::path& relative) const {
  const auto matches = [](std::string_view glob, const fs::path& path) {
    if (glob.starts_with("./")) glob.remove_prefix(2);
    if (glob.ends_with('/')) glob.remove_suffix(1);
    return fnmatch(std::string(glob).c_str(), path.c_str(), 0) == 0;
  };
  if (foreign_trees_.contain(relative)) return true;
  for (fs::path path = relative; !path.empty(); path = path.parent_path()) {
    if (path.filename() == kRuntimeFolder || path.filename() == kRecordFolder) return true;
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
    for (const FileId next : sources_[order[i]].headers()) {
      if (seen.insert(next).second) order.push_back(next);
    }
  }
  return order;
}

std::vector<fs::path> Project::include_dirs_of(FileId file) const {
  std::vector<fs::path> order;
  // To name one of the build's own folders again would move it to the end of the search.
  std::set<fs::path> seen;
  const SourceFile& unit = sources_[file];
  for (const fs::path& folder : build_.flags_for(unit.location, unit.is_cuda()).include_dirs())
    seen.insert(real_path(folder / "."));
  std::set<fs::path> spellings;
  for (const FileId id : reachable_from(file)) {
    for (const fs::path& folder : sources_[id].include_dirs) {
      if (spellings.insert(folder).second && seen.insert(real_path(folder / ".")).second)
        order.push_back(folder);
    }
  }
  return order;
}

}  // namespace opferry
