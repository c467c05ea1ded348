#include "opferry/settings.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Allocator.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/StringSaver.h>

#include "lib/base/yaml.h"
#include "lib/discover/compiler_flags.h"

namespace opferry {
namespace {

constexpr std::string_view kFormatVersion = "1";

std::vector<std::string> list_of(const YamlEntry& entry) {
  return entry.value.IsSequence() && entry.value.size() == 0 ? std::vector<std::string>()
                                                             : entry.names();
}

/// A list of words, or one text that is split as a shell would.
std::vector<std::string> words_of(const YamlEntry& entry) {
  if (entry.value.IsSequence()) return entry.texts();
  llvm::BumpPtrAllocator memory;
  llvm::StringSaver saver(memory);
  llvm::SmallVector<const char*> words;
  llvm::cl::TokenizeGNUCommandLine(entry.text(), saver, words);
  return {words.begin(), words.end()};
}

/// A glob with a slash starts at the settings' folder, which need not be the root of this run.
std::string anchored(llvm::StringRef glob, const fs::path& folder) {
  if (!glob.rtrim('/').contains('/') || glob.starts_with("**/")) return glob.str();
  std::string result;
  for (const char c : folder.native()) {
    if (llvm::is_contained({'*', '?', '[', '\\'}, c)) result += '\\';
    result += c;
  }
  glob.consume_front("./");
  return result + '/' + glob.ltrim('/').str();
}

void read_entry(const YamlEntry& entry, const fs::path& folder, Options& options,
                Settings& settings) {
  const std::string& key = entry.key;
  if (key == "version") return entry.expect_version(kFormatVersion);
  if (!llvm::is_contained(
          {"target", "rules", "exclude", "torch-root", "compile-database", "flags", "fail-on"},
          key)) {
    entry.fail(
        "is not a setting; choose from target, rules, exclude, torch-root, compile-database, flags "
        "and fail-on");
  }
  if (entry.value.IsNull()) return;
  if (key == "target") options.rules.target = entry.nonempty_text();
  if (key == "torch-root") options.torch_root = folder / entry.nonempty_text();
  if (key == "compile-database") options.compile_database = folder / entry.nonempty_text();
  if (key == "flags")
    llvm::append_range(options.compiler_flags, read_flags(words_of(entry), folder).preprocessor);
  if (key == "rules") {
    for (const std::string& file : list_of(entry)) options.rules.files.push_back(folder / file);
  }
  if (key == "exclude") {
    for (const std::string& glob : list_of(entry))
      options.excludes.push_back(anchored(glob, folder));
  }
  if (key == "fail-on") {
    if (entry.text() != "any" && entry.text() != "unsupported")
      entry.fail("expected 'any' or 'unsupported'");
    settings.fail_on = entry.text() == "any" ? FailOn::kAny : FailOn::kUnsupported;
  }
}

}  // namespace

Settings apply_settings(const fs::path& path, Options& options) {
  const std::optional<fs::path> folder =
      nearest_folder_with(real_folder_of(path), {kSettingsFile, ".git"});
  if (!folder || !fs::exists(*folder / kSettingsFile)) return {};
  Settings settings = {.file = *folder / kSettingsFile};
  Options stored;
  for (const YamlEntry& document :
       parse_yaml(settings.file.native(), read_file(settings.file), "")) {
    if (document.value.IsNull()) continue;
    for (const YamlEntry& entry : document.members()) read_entry(entry, *folder, stored, settings);
  }

  const auto fill = [](auto& own, auto& fallback) {
    if (own.empty()) own = std::move(fallback);
  };
  const auto prepend = [](auto& own, const auto& earlier) {
    own.insert(own.begin(), earlier.begin(), earlier.end());
  };
  fill(options.rules.target, stored.rules.target);
  fill(options.torch_root, stored.torch_root);
  fill(options.compile_database, stored.compile_database);
  prepend(options.rules.files, stored.rules.files);
  prepend(options.excludes, stored.excludes);
  prepend(options.compiler_flags, stored.compiler_flags);
  return settings;
}

}  // namespace opferry
