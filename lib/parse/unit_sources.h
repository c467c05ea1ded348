#pragma once

// A worker has no Project. This is the part of it that one parse needs.

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "lib/discover/project.h"

namespace opferry {

/// The project's files, less those of libraries, for the parse of one unit.
class UnitSources {
 public:
  struct Data {
    struct File {
      std::string location;
      std::optional<std::string_view> text;  ///< Absent unless the unit is known to reach it.
    };

    FileId unit = 0;
    fs::path root;
    std::map<std::string, FileId> by_real_path;
    std::map<FileId, File> files;
    std::set<std::string_view> redefined_macros;   ///< Those that the unit's files define twice.
    std::set<std::string_view> headers_in_macros;  ///< Those that a #define names whole.
  };

  /// The result refers to `project`.
  static Data describe(const Project& project, FileId unit);

  explicit UnitSources(const Data& data) : data_(data) {}

  const Data& data() const { return data_; }
  /// As Project::find.
  std::optional<FileId> find(const fs::path& path) const;
  const SourceFile& operator[](FileId id) const;

 private:
  const Data& data_;
  mutable std::map<FileId, SourceFile> scanned_;
};

}  // namespace opferry
