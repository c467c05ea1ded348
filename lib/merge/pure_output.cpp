#include "lib/merge/pure_output.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "lib/bundle/bundle.h"
#include "lib/discover/discovery.h"
#include "lib/merge/code_text.h"
#include "lib/merge/text_merge.h"
#include "opferry/error.h"

namespace opferry {
namespace {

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

/// A pattern such as `.*` would keep the record out of every clone.
void let_git_see_the_record(Tree& output, const fs::path& root) {
  const auto patterns = output.find(".gitignore");
  if (patterns == output.end() || !patterns->second.is_text() ||
      !GitIgnore().within(root).ignores(root / kRecordFolder, true)) {
    return;
  }
  const std::string& text = *patterns->second.bytes;
  patterns->second = Version::of_bytes(
      fmt::format("{}{}!/{}/\n", text, text.ends_with('\n') ? "" : "\n", kRecordFolder),
      patterns->second.mode);
}

std::string lines_added_to(std::string_view base, std::string_view text) {
  llvm::SmallVector<llvm::StringRef> lines;
  llvm::StringRef(text).split(lines, '\n');
  std::string added;
  for (const unsigned number : added_lines(base, text)) added += lines[number - 1].str() + '\n';
  return added;
}

void add_needs(Bundle& bundle, const fs::path& path, const std::string& text) {
  if (is_python_name(path)) {
    bundle.add_imports_of(text);
  } else {
    bundle.add_includes_of(text);
  }
}

}  // namespace

Tree pure_output(const Conversion& conversion) {
  Tree output;
  for (const FileChange& change : conversion.changes) {
    std::error_code missing;
    const fs::perms mode = fs::status(conversion.root / change.path, missing).permissions();
    output[change.path] =
        Version::of_bytes(change.after, missing ? std::nullopt : std::optional(mode));
  }
  for (const fs::path& path : conversion.files) {
    if (output.contains(path) || is_within(path, kRecordFolder) || !is_safe_path(path)) continue;
    const fs::path source = conversion.root / path;
    std::optional<Version> version = Version::read(source);
    if (!version) throw Error(fmt::format("'{}' was deleted during the run", source.string()));
    output[path] = version->is_link() ? Version::of_link(mirrored_target(source, conversion.root))
                                      : std::move(*version);
  }
  // A file that was converted through a linked folder needs a real one.
  for (const FileChange& change : conversion.changes) {
    for (fs::path up = change.path.parent_path(); !up.empty(); up = up.parent_path())
      output.erase(up);
  }
  let_git_see_the_record(output, conversion.root);
  return output;
}

void complete_runtime(Tree& output, const Port& port, const Options& options, bool is_whole) {
  if (!port.has_record() && !fs::exists(port.root() / kRuntimeFolder)) return;
  const RuntimeFiles runtime(find_target(options.rules), options.rules.data_dir);
  Bundle bundle(runtime);
  const auto add_if_runtime = [&](const fs::path& path) {
    if (is_within(path, kRuntimeFolder)) bundle.add_file(path.lexically_relative(kRuntimeFolder));
  };
  llvm::for_each(llvm::make_first_range(output), add_if_runtime);

  for (const auto& [path, entry] : port.record().entries) {
    if (!is_whole) add_if_runtime(path);
    const std::optional<Version> current = is_code_name(path) ? port.current(path) : std::nullopt;
    if (!current || !current->is_text() || current->digest == entry.digest) continue;
    const Version base = port.base(path);
    if (is_unedited(path, *current, base)) continue;
    const bool stands_alone = !output.contains(path) || !base.bytes;
    add_needs(bundle, path,
              stands_alone ? *current->bytes : lines_added_to(*base.bytes, *current->bytes));
  }
  for (const fs::path& path : port.own_files()) {
    if (!is_whole) add_if_runtime(path);
    if (!is_code_name(path) || output.contains(path)) continue;
    const std::optional<Version>& own = port.file(path);
    if (own && own->is_text() && !is_unedited(path, *own, {})) add_needs(bundle, path, *own->bytes);
  }

  for (auto& [name, bytes] : bundle.files()) {
    const fs::path path = fs::path(kRuntimeFolder) / name;
    const auto [file, is_new] = output.try_emplace(path);
    if (is_new || is_unedited(path, file->second, {}))
      file->second = Version::of_bytes(std::move(bytes), file->second.mode);
  }
}

}  // namespace opferry
