#pragma once

// The result of the first stage. Later ones read files only through it, and so see one state.

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "lib/base/files.h"
#include "lib/discover/build.h"
#include "lib/discover/foreign_trees.h"
#include "lib/discover/library_outlines.h"
#include "lib/discover/line_origins.h"
#include "lib/discover/source_limits.h"
#include "lib/discover/third_party.h"
#include "lib/source/directives.h"

namespace opferry {

struct Options;

/// A C++ or CUDA file that is to be converted.
struct SourceFile {
  SourceFile(FileId file_id, fs::path relative_path, fs::path absolute_path, std::string bytes);

  SourceFile(const SourceFile&) = delete;
  SourceFile& operator=(const SourceFile&) = delete;
  ~SourceFile() = default;

  bool is_header() const;
  bool is_cuda() const;
  Origin origin_at(std::uint32_t offset) const {
    return origins.of(text.line_number(std::min(offset, text.whole().end)));
  }
  /// The project's files that it includes directly, by a directive or by a flag.
  std::vector<FileId> headers() const;

  FileId id;
  fs::path path;  ///< From the project's root.
  fs::path location;
  SourceText text;
  Directives directives;
  std::set<std::string_view> tensor_names;  ///< `Tensor`, and each name that follows it.
  /// A vendored header with no trace of PyTorch. It is parsed like any other library's, and its
  /// text here is only an outline.
  bool is_library = false;
  /// Parsed only to make sense of a header that it includes, and neither edited nor reported on.
  bool is_context = false;
  /// Why the file is refused, if it is. Its text is then empty.
  std::optional<Refusal> refusal;
  /// For each of `directives.includes`, the file it names, if that is one of the project's.
  std::vector<std::optional<FileId>> included;
  /// The project's files that the build includes before it, with -include.
  std::vector<FileId> forced_includes;
  /// Folders in which its includes were found, for a build whose -I flags are not all known.
  std::vector<fs::path> include_dirs;
  LineOrigins origins;
};

/// The files that a conversion covers. Each has one identity, however many links lead to it.
class Project {
 public:
  /// `context` are further files to parse. Throws Error for an input that is missing or unreadable.
  Project(const Options& options, const Cache& cache, const std::vector<fs::path>& context,
          OriginFinder find_origins = {});

  const Options& options() const { return options_; }
  const fs::path& root() const { return root_; }
  /// Every file and link, excluded ones too, from the root.
  const std::vector<fs::path>& files() const { return files_; }
  const Build& build() const { return build_; }
  const ThirdParty& third_party() const { return third_party_; }
  const std::deque<SourceFile>& sources() const { return sources_; }
  const std::map<fs::path, FileId>& by_real_path() const { return by_real_path_; }
  const SourceFile& operator[](FileId id) const { return sources_[id]; }

  /// Who wrote each line of the file at `relative`, whose contents are `text`.
  LineOrigins origins_of(const fs::path& relative, std::string_view text) const {
    return find_origins_ ? find_origins_(root_ / relative, text) : LineOrigins();
  }

  /// The source that `path` leads to, unless that is a library's.
  std::optional<FileId> find(const fs::path& path) const;
  /// Whether a file below the root is to be left as it is: the user says so, or it is a library's.
  bool is_excluded(const fs::path& relative) const;
  /// The first of those two.
  bool matches_exclude(const fs::path& relative) const;
  /// Whether the inputs are all that there is to the project. Without a root of its own they are,
  /// since the folder that holds them may be anything, such as /tmp.
  bool is_whole() const;
  /// The unsaved text of the file that `path` leads to, or null.
  const std::string* buffer_of(const fs::path& path) const;
  /// `file` and all the sources that it includes, at any depth and under any condition.
  std::vector<FileId> reachable_from(FileId file) const;
  /// The folders in which the includes of all those were found, less those that the build names.
  std::vector<fs::path> include_dirs_of(FileId file) const;

 private:
  bool has_text(const fs::path& path);
  bool starts_as_source(const fs::path& relative) const;
  void read_build(const Cache& cache);
  std::optional<FileId> add_source(const fs::path& relative);
  std::optional<FileId> add_included(const fs::path& path);
  void resolve_includes(FileId id);
  std::optional<fs::path> guess_include_dir(const fs::path& from, const std::string& header);
  void index_unlisted_files();

  const Options& options_;
  std::map<fs::path, const std::string*> buffers_;  ///< By real path.
  std::vector<fs::path> inputs_;
  fs::path root_;
  OriginFinder find_origins_;
  ForeignTrees foreign_trees_;
  ThirdParty third_party_;
  LibraryOutlines outlines_;  ///< Only for the constructor.
  Build build_;
  std::vector<fs::path> files_;
  std::multimap<fs::path, fs::path> by_file_name_;
  bool is_root_indexed_ = false;
  std::deque<SourceFile> sources_;
  std::map<fs::path, FileId> by_real_path_;
  /// For each path at which an include has been sought, whether a file is there.
  std::map<std::string, bool> has_text_;
  /// For each path at which one has been found, the source that it is.
  std::map<std::string, std::optional<FileId>> included_;
};

}  // namespace opferry
