#include "lib/decide/missing_headers.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <map>

#include "lib/base/codes.h"
#include "lib/discover/discovery.h"

namespace opferry {
namespace {

struct MissingLibrary {
  ParseProblem first;
  std::set<std::string> headers;
  std::set<FileId> files;

  void add(const MissingLibrary& other) {
    if (headers.empty() || other.first.position < first.position) first = other.first;
    headers.insert(other.headers.begin(), other.headers.end());
    files.insert(other.files.begin(), other.files.end());
  }

  std::string consequence() const {
    std::string text = fmt::format("'{}'", first.missing_header);
    if (headers.size() > 1) text += fmt::format(" and {} more", headers.size() - 1);
    return fmt::format("{} {} not found, and {} file{} could not be analysed in full", text,
                       headers.size() > 1 ? "were" : "was", files.size(),
                       files.size() == 1 ? "" : "s");
  }
};

std::string shell_word(const fs::path& path) {
  const std::string& text = path.native();
  if (llvm::all_of(text,
                   [](char c) { return llvm::isAlnum(c) || llvm::StringRef("/._+-").contains(c); }))
    return text;
  return "'" + llvm::join(llvm::split(text, '\''), R"('\'')") + "'";
}

/// The include folders of the build that should be in the project and are not, from its root.
std::set<fs::path> absent_include_dirs(const Project& project) {
  std::set<fs::path> absent;
  for (const Build::Target& target : project.build().targets()) {
    for (const fs::path& folder : target.cxx.include_dirs()) {
      const fs::path real = real_path(folder);
      std::error_code ignored;
      if (is_within(real, project.root()) &&
          (!fs::exists(real, ignored) || fs::is_empty(real, ignored)))
        absent.insert(real.lexically_relative(project.root()));
    }
  }
  return absent;
}

/// Whether the folder, or one above it, is named like the library or its header.
bool is_named_like(const fs::path& folder, const MissingLibrary& lack) {
  const auto plain = [](const fs::path& part) {
    return llvm::StringRef(part.stem().native()).lower();
  };
  return llvm::any_of(fs::path(lack.first.missing_header), [&](const fs::path& part) {
    return llvm::any_of(folder, [&](const fs::path& name) { return plain(name) == plain(part); });
  });
}

/// Those of `folders` that seem to be what is lacking, or all if none stands out.
std::vector<fs::path> suspects(std::vector<fs::path> folders,
                               const std::function<bool(const fs::path&)>& stands_out) {
  if (llvm::any_of(folders, stands_out)) llvm::erase_if(folders, std::not_fn(stands_out));
  return folders;
}

std::string listed(const std::vector<fs::path>& folders, const char* separator) {
  return llvm::join(llvm::map_to_vector(folders, shell_word), separator);
}

/// pybind11 comes with PyTorch and with the target, so a project's own copy is never missed.
std::vector<fs::path> submodules_that_may_be_missed(const Project& project) {
  std::vector<fs::path> missing = project.third_party().missing_submodules();
  std::erase_if(missing, [](const fs::path& folder) { return folder.filename() == "pybind11"; });
  return missing;
}

/// Headers that no source includes and that do not name PyTorch were only parsed on a guess.
bool is_of_no_concern(const Project& project, const MissingLibrary& lack) {
  return llvm::all_of(lack.files, [&](FileId id) {
    const SourceFile& file = project[id];
    return file.is_header() && !names_torch(file.text, file.directives);
  });
}

/// Whether `folder` holds only C++ that no compiled source includes.
bool can_be_left_out(const Project& project, const fs::path& folder) {
  const auto is_inside = [&](FileId id) { return is_within(project[id].path, folder); };
  const auto needs_it = [&](const SourceFile& file) {
    return project.build().compiles(real_path(file.location)) &&
           llvm::any_of(project.reachable_from(file.id), is_inside);
  };
  const auto is_other_file = [&](const fs::path& file) {
    return is_within(file, folder) && !is_source_name(file);
  };
  return llvm::none_of(project.sources(), needs_it) &&
         llvm::none_of(project.files(), is_other_file);
}

/// One flag for several sources in a folder, where that can be left out whole.
std::vector<std::string> flags_to_exclude(const Project& project, const std::set<FileId>& files) {
  std::map<fs::path, std::vector<fs::path>> by_folder;
  for (const FileId id : files) {
    const SourceFile& file = project[id];
    if (!file.is_header()) by_folder[file.path.parent_path()].push_back(file.path);
  }
  std::vector<std::string> flags;
  for (auto& [folder, paths] : by_folder) {
    if (paths.size() > 1 && !folder.empty() && can_be_left_out(project, folder)) paths = {folder};
    for (const fs::path& path : paths) flags.push_back("-e " + shell_word(path));
  }
  return flags;
}

/// A source that the build passes over is most often for another vendor's device.
std::string advice_on(const Project& project, const MissingLibrary& lack) {
  const Build& build = project.build();
  const bool is_build_known =
      !build.targets().empty() && llvm::all_of(build.targets(), [](const Build::Target& target) {
        return target.declared.are_sources_known;
      });
  const bool is_compiled = !is_build_known || llvm::any_of(lack.files, [&](FileId id) {
    return build.compiles(real_path(project[id].location));
  });
  const std::vector<std::string> flags = flags_to_exclude(project, lack.files);
  constexpr const char* kSupply = "install the library, or name its folder after '--' with -I";
  if (is_compiled || flags.empty()) return kSupply;
  return fmt::format("the build does not compile this for CUDA, so leave it out with `{}`; else {}",
                     fmt::join(flags, " "), kSupply);
}

/// All that is lacking as one problem, if the project itself has a hole that explains it.
std::optional<ParseProblem> blame_empty_folders(
    const Project& project, const std::map<fs::path, MissingLibrary>& by_library) {
  MissingLibrary all;
  for (const MissingLibrary& lack : llvm::make_second_range(by_library)) all.add(lack);
  const auto is_named = [&](const fs::path& folder) {
    return llvm::any_of(llvm::make_second_range(by_library),
                        [&](const MissingLibrary& lack) { return is_named_like(folder, lack); });
  };
  const std::set<fs::path> absent = absent_include_dirs(project);
  const auto is_needed = [&](const fs::path& submodule) {
    return is_named(submodule.filename()) ||
           llvm::any_of(absent, [&](const fs::path& each) { return is_within(each, submodule); });
  };
  ParseProblem& problem = all.first;
  const std::vector<fs::path> submodules = submodules_that_may_be_missed(project);
  if (const auto names = suspects(submodules, is_needed); !names.empty()) {
    std::set<fs::path> asked;
    for (const fs::path& name : names)
      asked.insert(project.third_party().outermost_submodule(name));
    const std::string command = fmt::format("`git submodule update --init --recursive -- {}`",
                                            listed({asked.begin(), asked.end()}, " "));
    if (llvm::none_of(submodules, is_needed)) {
      problem.message = all.consequence();
      problem.hint = fmt::format(
          "if a submodule provides it, run {}; else name its folder after '--' with -I", command);
      return problem;
    }
    problem.message =
        fmt::format("the submodule{} {} {} not checked out: {}", names.size() > 1 ? "s" : "",
                    listed(names, ", "), names.size() > 1 ? "are" : "is", all.consequence());
    problem.hint = fmt::format("run {} in the project, then convert again", command);
    return problem;
  }
  if (llvm::none_of(absent, is_named)) return std::nullopt;
  problem.message = fmt::format("the build includes from {}, where there is nothing: {}",
                                listed(suspects({absent.begin(), absent.end()}, is_named), ", "),
                                all.consequence());
  problem.hint = "put the library there; in a clone, run `git submodule update --init --recursive`";
  return problem;
}

/// A source with no PyTorch code is not parsed, but the port does not build without it.
void add_lacks_of_unparsed_sources(const Project& project, const ConfigurationExplorer& explorer,
                                   std::map<fs::path, MissingLibrary>& by_library) {
  const std::set<fs::path> absent = absent_include_dirs(project);
  if (absent.empty()) return;
  for (const SourceFile& file : project.sources()) {
    if (explorer.is_involved(file.id) || !project.build().compiles(file.location)) continue;
    for (const auto& [include, target] : llvm::zip(file.directives.includes, file.included)) {
      if (target || include.form != Include::Form::kInclude ||
          file.directives.branch_at(include.name.begin) != nullptr)
        continue;
      const fs::path library = *fs::path(include.header).begin();
      const auto is_it = [&](const fs::path& submodule) {
        return submodule.filename() == library && llvm::any_of(absent, [&](const fs::path& each) {
                 return is_within(each, submodule);
               });
      };
      if (llvm::none_of(project.third_party().missing_submodules(), is_it)) continue;
      by_library[library].add(
          {{{file.id, include.name.begin}, codes::kMissingHeader, "", "", include.header},
           {include.header},
           {file.id}});
    }
  }
}

bool is_generated(const Project& project, const fs::path& header) {
  return llvm::any_of(project.files(), [&](const fs::path& file) {
    return file.stem() == header.filename() && has_extension(file, {".in", ".cmake"});
  });
}

}  // namespace

std::set<FileId> gather_missing_headers(const Project& project,
                                        const ConfigurationExplorer& explorer,
                                        std::vector<ParseProblem>& problems) {
  std::map<fs::path, MissingLibrary> by_library;
  std::set<FileId> affected;
  for (const ParseProblem& problem : problems) {
    const auto parsed = explorer.parsed_without().find(problem.position);
    if (problem.missing_header.empty() || parsed == explorer.parsed_without().end()) continue;
    by_library[*fs::path(problem.missing_header).begin()].add(
        {problem, {problem.missing_header}, parsed->second});
    affected.insert(parsed->second.begin(), parsed->second.end());
  }
  add_lacks_of_unparsed_sources(project, explorer, by_library);
  if (by_library.empty()) return {};

  std::erase_if(problems, [&](const ParseProblem& problem) {
    return affected.contains(problem.position.file) &&
           llvm::is_contained({codes::kMissingHeader, codes::kParseError, codes::kUnresolvedName,
                               codes::kInactiveBranch},
                              problem.code);
  });
  std::erase_if(by_library,
                [&](const auto& each) { return is_of_no_concern(project, each.second); });
  if (by_library.empty()) return affected;
  if (std::optional<ParseProblem> problem = blame_empty_folders(project, by_library)) {
    problems.push_back(std::move(*problem));
    return affected;
  }
  for (MissingLibrary& lack : llvm::make_second_range(by_library)) {
    lack.first.message = lack.consequence();
    lack.first.hint = advice_on(project, lack);
    if (is_generated(project, lack.first.missing_header))
      lack.first.hint = "the build generates it: configure the project once, and pass -p BUILD_DIR";
    problems.push_back(std::move(lack.first));
  }
  return affected;
}

}  // namespace opferry
