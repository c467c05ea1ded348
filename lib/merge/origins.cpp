#include "lib/merge/origins.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <memory>

#include "lib/base/git.h"
#include "lib/merge/code_text.h"
#include "lib/merge/port.h"
#include "lib/merge/text_merge.h"

namespace opferry {
namespace {

/// The commit that a line was written in, and the file's path from the top of that.
struct Authorship {
  std::string commit;  ///< Empty if the line is not committed.
  std::string path;

  auto operator<=>(const Authorship&) const = default;
};

/// By line number. During a merge, Git looks at both sides.
std::map<unsigned, Authorship> blame(const fs::path& file, std::string_view text) {
  if (!nearest_folder_with(file.parent_path(), {".git"})) return {};
  const TemporaryFolder scratch;
  write_file(scratch.path() / "text", text);
  const ProgramResult result =
      run_git(file.parent_path(), {"-c", "core.quotePath=false", "blame", "--incremental", "-w",
                                   "--contents", scratch.path() / "text", "--", file.filename()});
  std::map<unsigned, Authorship> by_line;
  llvm::SmallVector<llvm::StringRef> heading;  // The commit, its line, our line and a count.
  for (llvm::StringRef line : llvm::split(result.output, '\n')) {
    if (heading.empty()) line.split(heading, ' ');
    if (!line.consume_front("filename ")) continue;
    unsigned first = 0;
    unsigned count = 0;
    if (heading.size() == 4 && llvm::to_integer(heading[2], first) &&
        llvm::to_integer(heading[3], count) && !heading[0].ltrim('0').empty()) {
      for (unsigned i = 0; i < count; ++i) by_line[first + i] = {heading[0].str(), line.str()};
    }
    heading.clear();
  }
  return by_line;
}

class Finder {
 public:
  Finder(const Target& target, bool assume_upstream)
      : target_words_{target.cpp_name, target.python_package, "opferry", "opferry_", "OPFERRY_"},
        fallback_(assume_upstream ? Origin::kUpstream : Origin::kUnknown) {}

  LineOrigins find(const fs::path& file, std::string_view text) {
    const std::optional<fs::path> root = nearest_folder_with(file.parent_path(), {kRecordFile});
    if (!root) return {};
    const std::optional<std::string> base = base_of(*root, file.lexically_relative(*root));
    // A file that was excluded, or that upstream has just added, is PyTorch's from end to end.
    const bool was_converted =
        base && (names_target(*base) || !spells_torch(without_comments(file, *base)));
    if (!was_converted && !names_target(text)) return {};

    const std::string code = without_comments(file, text);
    llvm::SmallVector<llvm::StringRef> lines;
    llvm::StringRef(code).split(lines, '\n');
    std::vector<Origin> origins(lines.size(), Origin::kPort);
    std::vector<unsigned> added = added_lines(was_converted ? *base : "", text);
    std::erase_if(added, [&](unsigned number) { return lines[number - 1].trim().empty(); });
    if (added.empty()) return LineOrigins(std::move(origins));

    std::map<unsigned, Authorship> authors = blame(file, text);
    // A paragraph is a run of new lines that were written together.
    for (auto first = added.begin(); first != added.end();) {
      auto last = first + 1;
      while (last != added.end() && *last == last[-1] + 1 && authors[*last] == authors[*first] &&
             !starts_definition(lines[*last - 1], lines[*last - 2])) {
        ++last;
      }
      const llvm::StringRef paragraph(lines[*first - 1].begin(),
                                      lines[last[-1] - 1].end() - lines[*first - 1].begin());
      const Authorship& author = authors[*first];
      const bool is_merged = is_upstreams(*root, author);
      const Origin otherwise =
          author.commit.empty() || fallback_ == Origin::kUpstream ? fallback_ : Origin::kPort;
      const Origin shared = named_in(paragraph).value_or(otherwise);
      for (; first != last; ++first) {
        const llvm::StringRef line = lines[*first - 1];
        const Origin own = names_target(line) ? Origin::kPort : named_in(line).value_or(shared);
        origins[*first - 1] = is_merged ? Origin::kUpstream : own;
      }
    }
    return LineOrigins(std::move(origins));
  }

 private:
  static bool starts_definition(llvm::StringRef line, llvm::StringRef previous) {
    return llvm::isAlpha(line.front()) && llvm::is_contained({' ', '\t', '}'}, previous.front());
  }

  bool names_target(std::string_view code) const {
    return llvm::any_of(target_words_, [&](const std::string& word) {
      return !word.empty() && has_word(code, word);
    });
  }

  /// Nothing if it names neither framework.
  std::optional<Origin> named_in(std::string_view code) const {
    if (!spells_torch(code))
      return names_target(code) ? std::optional(Origin::kPort) : std::nullopt;
    return names_target(code) ? fallback_ : Origin::kUpstream;
  }

  std::optional<std::string> base_of(const fs::path& root, const fs::path& place) {
    const Port& port = ports_.try_emplace(root, root).first->second;
    if (!port.is_destination(place)) {
      return port.record().entries.contains(place) ? port.base(place).bytes : std::nullopt;
    }
    for (const auto& [path, entry] : port.record().entries) {
      if (entry.moved_to == place) return port.base(path).bytes;
    }
    return std::nullopt;
  }

  /// Upstream's commits are those in which the project is no port, and the file not the target's.
  bool is_upstreams(const fs::path& root, const Authorship& author) {
    if (author.commit.empty()) return false;
    const auto [known, is_new] = upstreams_.try_emplace(author);
    if (!is_new) return known->second;
    const ProgramResult signs = run_git(
        root, {"ls-tree", author.commit, std::string(kRecordFolder), std::string(kRuntimeFolder)});
    if (!signs.succeeded || !signs.output.empty()) return false;
    const ProgramResult file =
        run_git(root, {"cat-file", "blob", fmt::format("{}:{}", author.commit, author.path)});
    return known->second = !names_target(without_comments(author.path, file.output));
  }

  std::vector<std::string> target_words_;
  Origin fallback_;
  std::map<fs::path, Port> ports_;
  std::map<Authorship, bool> upstreams_;
};

}  // namespace

OriginFinder origin_finder(const Target& target, bool assume_upstream) {
  return std::bind_front(&Finder::find, std::make_shared<Finder>(target, assume_upstream));
}

}  // namespace opferry
