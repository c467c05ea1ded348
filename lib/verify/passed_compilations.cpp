#include "lib/verify/passed_compilations.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/xxhash.h>

#include <map>

namespace opferry {
namespace {

/// By path from the mirror's root. A mirror is new in each run, so its times say nothing.
using Checksums = std::map<fs::path, std::uint64_t>;

std::uint64_t checksum_of(const fs::path& file) {
  return is_file(file) ? llvm::xxh3_64bits(read_file(file)) : 0;
}

/// Of `object: a.cpp a\ b.h`. A name that is misread names no file, which the caller notices.
std::vector<fs::path> prerequisites_of(llvm::StringRef make_rule) {
  std::vector<std::string> words(1);
  for (llvm::StringRef rest = make_rule.split(": ").second; !rest.empty();) {
    if (rest.starts_with("\\ ") || rest.starts_with("\\#") || rest.starts_with("$$")) {
      words.back() += rest[1];
      rest = rest.drop_front(2);
    } else if (rest.consume_front("\\\n") || rest.consume_front(" ") || rest.consume_front("\n")) {
      words.emplace_back();
    } else {
      words.back() += rest.front();
      rest = rest.drop_front();
    }
  }
  std::erase(words, "");
  return {words.begin(), words.end()};
}

}  // namespace

std::string PassedCompilations::entry_of(const Compilation& compilation) const {
  std::vector<std::string> words;
  words.reserve(compilation.command.size());
  for (const std::string& word : compilation.command) words.push_back(mirror_.restored(word));
  for (const char* variable :
       {"PATH", "CPATH", "CPLUS_INCLUDE_PATH", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"})
    words.push_back(llvm::sys::Process::GetEnv(variable).value_or(""));
  // A new file may hide a header that was found elsewhere.
  return Cache::name("verified", words, project_.files());
}

bool PassedCompilations::contains(const Compilation& compilation) const {
  const std::optional<Checksums> read = cache_.find<Checksums>(entry_of(compilation));
  return read && llvm::all_of(*read, [&](const auto& file) {
           return checksum_of(mirror_.root() / file.first) == file.second;
         });
}

void PassedCompilations::add(const Compilation& compilation, std::string_view make_rule,
                             fs::file_time_type started) const {
  std::vector<fs::path> files = prerequisites_of(make_rule);
  if (files.empty()) return;
  // nvcc may list only what one of its passes has read.
  for (const FileId id : project_.reachable_from(compilation.file))
    files.emplace_back(mirror_.redirected(project_[id].location));
  if (const auto compiler = llvm::sys::findProgramByName(compilation.command.front()))
    files.emplace_back(*compiler);

  Checksums checksums;
  FileStamps stamps;
  for (const fs::path& name : files) {
    const fs::path file = mirror_.root() / name;
    if (is_within(file, mirror_.root())) {
      checksums.emplace(file.lexically_relative(mirror_.root()), checksum_of(file));
    } else {
      stamps.add(file);
    }
    std::error_code is_absent;
    if (fs::last_write_time(file, is_absent) > started || is_absent) return;
  }
  cache_.store(entry_of(compilation), checksums, stamps);
}

}  // namespace opferry
