#include "tools/output.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <set>

#include "opferry/error.h"
#include "tools/staged_writes.h"

namespace opferry::cli {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse_overwrite(const fs::path& output, const fs::path& input) {
  throw Error(fmt::format(
      "the output folder '{}' would overwrite the input '{}'; choose another, or use --in-place",
      output.string(), input.string()));
}

std::optional<fs::perms> mode_of(const fs::path& path) {
  return fs::exists(path) ? std::optional(fs::status(path).permissions()) : std::nullopt;
}

/// What a link should point at in the mirror: the same file of the mirror, or the same one outside.
fs::path mirrored_target(const fs::path& link, const fs::path& root) {
  fs::path target = fs::read_symlink(link);
  std::error_code error;
  fs::path real = fs::canonical(link, error);
  if (error) return target;
  if (!is_within(real, root)) return real;
  const bool stays_inside =
      target.is_relative() && is_within((link.parent_path() / target).lexically_normal(), root);
  return stays_inside ? target : real.lexically_relative(link.parent_path());
}

}  // namespace

fs::path check_output_folder(const fs::path& output, const std::vector<fs::path>& inputs) {
  fs::path folder = fs::weakly_canonical(fs::absolute(output));
  if (!folder.has_filename()) folder = folder.parent_path();
  if (!fs::exists(folder)) return folder;
  if (!fs::is_directory(folder))
    throw Error(fmt::format("the output '{}' is not a folder", output.string()));
  // Within the input, only an earlier output may be written over.
  const bool is_spare = fs::is_empty(folder) || fs::exists(folder / kRuntimeFolder);
  for (const fs::path& input : inputs) {
    const fs::path real = fs::weakly_canonical(fs::absolute(input));
    std::error_code ignored;
    if (fs::equivalent(real, folder, ignored) || (is_within(folder, real) && !is_spare)) {
      refuse_overwrite(output, input);
    }
  }
  return folder;
}

std::size_t write_mirror(const Conversion& conversion, const fs::path& output) {
  std::set<fs::path> inputs;
  for (const fs::path& file : conversion.files) inputs.insert(conversion.root / file);
  const auto check = [&](const fs::path& file) {
    // Links among the output's folders may lead back into the input.
    const fs::path real = fs::weakly_canonical((output / file).parent_path()) / file.filename();
    if (inputs.contains(real) ||
        (is_within(real, conversion.root) && !is_within(output, conversion.root))) {
      refuse_overwrite(output, conversion.root / file);
    }
  };
  std::set<fs::path> changed;
  for (const FileChange& change : conversion.changes) changed.insert(change.path);
  std::for_each(conversion.files.begin(), conversion.files.end(), check);
  std::for_each(changed.begin(), changed.end(), check);

  StagedWrites writes;
  for (const FileChange& change : conversion.changes) {
    writes.write(output / change.path, change.after, mode_of(conversion.root / change.path));
  }
  for (const fs::path& file : conversion.files) {
    const fs::path source = conversion.root / file;
    if (changed.contains(file)) continue;
    if (fs::is_symlink(source)) {
      writes.link(output / file, mirrored_target(source, conversion.root));
    } else {
      writes.copy(output / file, source);
    }
  }
  fs::create_directories(output);
  return writes.commit();
}

std::size_t write_in_place(const Conversion& conversion) {
  StagedWrites writes;
  for (const FileChange& change : conversion.changes) {
    const fs::path real = fs::weakly_canonical(conversion.root / change.path);  // Links stay links.
    writes.write(real, change.after, mode_of(real));
  }
  return writes.commit();
}

void write_report(const fs::path& path, std::string_view text) {
  if (fs::is_other(path)) {
    if (!(std::ofstream(path) << text).flush())
      throw Error(fmt::format("cannot write '{}'", path.string()));
    return;
  }
  StagedWrites writes;
  const fs::path real = fs::weakly_canonical(fs::absolute(path));
  writes.write(real, text, mode_of(real));
  writes.commit();
}

std::string files_written(std::size_t count) {
  return fmt::format("{} file{} written\n", count, count == 1 ? "" : "s");
}

bool is_within(const fs::path& path, const fs::path& folder) {
  const fs::path relative = path.lexically_relative(folder);
  return !relative.empty() && *relative.begin() != "..";
}

}  // namespace opferry::cli
