#include "lib/parse/unit_sources.h"

namespace opferry {

UnitSources::Data UnitSources::describe(const Project& project, FileId unit) {
  Data data = {.unit = unit, .root = project.root()};
  for (const auto& [real, id] : project.by_real_path()) {
    for (const Include& include : project[id].directives.includes) {
      if (include.form == Include::Form::kMacroValue) data.headers_in_macros.insert(include.header);
    }
    if (project[id].is_library) continue;
    data.by_real_path.emplace(real, id);
    data.files.emplace(id, Data::File{project[id].location});
  }
  std::set<std::string_view> defined;
  for (const FileId id : project.reachable_from(unit)) {
    const SourceFile& file = project[id];
    // A library's header is parsed as a unit if only it includes one of the project's.
    if (!file.is_library || id == unit) data.files[id] = {file.location, file.text.bytes()};
    for (const MacroDefinition& macro : file.directives.macros) {
      const std::string_view name = file.text[macro.name];
      if (!defined.insert(name).second) data.redefined_macros.insert(name);
    }
  }
  return data;
}

std::optional<FileId> UnitSources::find(const fs::path& path) const {
  const auto found = data_.by_real_path.find(real_path(path));
  return found == data_.by_real_path.end() ? std::nullopt : std::optional(found->second);
}

const SourceFile& UnitSources::operator[](FileId id) const {
  if (const auto known = scanned_.find(id); known != scanned_.end()) return known->second;
  const auto& [location, text] = data_.files.at(id);
  // Clang too reads from the disk a file that only a macro names.
  return scanned_
      .try_emplace(id, id, fs::path(location).lexically_relative(data_.root), location,
                   text ? std::string(*text) : read_file(location))
      .first->second;
}

}  // namespace opferry
