#include "lib/merge/hand_ports.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <map>
#include <set>

#include "lib/base/codes.h"
#include "lib/merge/code_text.h"
#include "lib/merge/text_merge.h"
#include "lib/report/line_diff.h"

namespace opferry {
namespace {

constexpr llvm::StringLiteral kMarker = "opferry: unsupported ";

/// With a space only between two names, so that formatting changes nothing.
std::string squeezed(llvm::StringRef code) {
  std::string text;
  bool follows_space = false;
  for (const char c : code) {
    if (!llvm::isSpace(c) && c != '\\') {
      if (follows_space && !text.empty() && is_in_name(text.back()) && is_in_name(c)) text += ' ';
      if (c == ')' && text.ends_with(',')) text.pop_back();
      text += c == '\'' ? '"' : c;
    }
    follows_space = llvm::isSpace(c) || c == '\\';
  }
  return text;
}

/// The places where `piece` stands in `code`, and not as a part of a longer name.
std::vector<std::size_t> places_of(llvm::StringRef piece, llvm::StringRef code) {
  std::vector<std::size_t> places;
  if (piece.empty()) return places;
  for (std::size_t at = code.find(piece); at != llvm::StringRef::npos;
       at = code.find(piece, at + 1)) {
    const std::size_t end = at + piece.size();
    if ((at == 0 || !is_in_name(code[at - 1]) || !is_in_name(piece.front())) &&
        (end == code.size() || !is_in_name(code[end]) || !is_in_name(piece.back()))) {
      places.push_back(at);
    }
  }
  return places;
}

/// From `start` to the end of the brackets that open at `end`, if any do.
llvm::StringRef with_arguments(llvm::StringRef code, std::size_t start, std::size_t end) {
  for (int depth = 0; end < code.size() && (depth > 0 || code[end] == '('); ++end)
    depth += static_cast<int>(code[end] == '(') - static_cast<int>(code[end] == ')');
  return code.slice(start, end);
}

struct Text {
  Text(const fs::path& path, std::string_view bytes)
      : raw(bytes), blanked(without_comments(path, bytes)), code(squeezed(blanked)) {}

  llvm::StringRef raw;
  std::string blanked;
  std::string code;
};

/// For each line of `input`, from 0, the bytes of `output` that it became. Lines that changed
/// together share theirs, unless they are as many as before.
std::vector<std::pair<std::size_t, std::size_t>> map_lines(std::string_view input,
                                                           std::string_view output) {
  std::vector<std::pair<std::size_t, std::size_t>> ranges;
  std::size_t offset = 0;
  std::size_t removed = 0;
  std::vector<std::size_t> starts;
  const auto close_run = [&] {
    starts.push_back(offset);
    for (std::size_t i = 0; i < removed; ++i) {
      const bool is_paired = starts.size() == removed + 1;
      ranges.emplace_back(starts[is_paired ? i : 0], is_paired ? starts[i + 1] : offset);
    }
    removed = 0;
    starts.clear();
  };
  for (const auto& [sign, line] : diff_lines(input, output)) {
    if (sign == ' ') {
      close_run();
      ranges.emplace_back(offset, offset + line.size());
    }
    if (sign == '+') starts.push_back(offset);
    if (sign == '-') ++removed;
    if (sign != '-') offset += line.size();
  }
  close_run();
  return ranges;
}

/// Weighs one file's findings. Edits move and reformat code, so this compares how often a piece
/// of it occurs in the output and in the port, and each one that is missing settles one finding.
class Evidence {
 public:
  Evidence(const fs::path& path, std::string_view input, std::string_view output,
           std::string_view edited)
      : input_(path, input),
        output_(path, output),
        edited_(path, edited),
        ranges_(map_lines(input, output)),
        replaced_lines_(added_lines(edited, output)) {}

  /// Whether its owner has changed one of the lines that it became.
  bool is_touched(const Finding& finding) const {
    if (finding.line - 1 >= ranges_.size()) return false;
    const auto [begin, end] = ranges_[finding.line - 1];
    const auto replaced =
        llvm::upper_bound(replaced_lines_, output_.raw.take_front(begin).count('\n'));
    return replaced != replaced_lines_.end() &&
           *replaced <= output_.raw.take_front(end).count('\n');
  }

  bool is_ported(const Finding& finding) {
    if (finding.line - 1 >= ranges_.size()) return false;
    const auto [begin, end] = ranges_[finding.line - 1];
    const std::string lines = squeezed(llvm::StringRef(output_.blanked).slice(begin, end));
    if (finding.status == Status::kUnanalysed) return lacks(lines);

    const std::string name = spelled_name(finding);
    const std::size_t in_lines = output_.code.find(lines);
    const std::vector<std::size_t> places = places_of(name, lines);
    if (places.empty() || in_lines == std::string::npos) {
      // An operator, or a conversion: its owner must say so, by deleting the marker.
      return lacks(lines) && !spells_torch(name) && take_marker(finding);
    }
    const std::size_t rank = seen_[{begin, name}]++;
    const std::size_t at = in_lines + places[std::min(rank, places.size() - 1)];
    if (!lacks(lines) && !lacks(with_arguments(output_.code, at, at + name.size()))) return false;
    if (take(name, places_of(name, output_.code).size(), places_of(name, edited_.code).size())) {
      take_marker(finding);  // If that went with it, it vouches for no other use.
      return true;
    }
    // The target may have a method of the same name, with other arguments.
    return name.starts_with('.') && lacks(with_arguments(output_.code, at, at + name.size())) &&
           take_marker(finding);
  }

 private:
  /// A method's name with its dot, or another with its qualifiers. Nothing for an operator.
  std::string spelled_name(const Finding& finding) const {
    const llvm::StringRef rest = llvm::StringRef(input_.blanked).substr(finding.offset);
    const llvm::StringRef api = finding.api;
    const llvm::StringRef member = api.substr(api.find_last_of(".:") + 1);
    const llvm::StringRef name = rest.take_while(
        [](char c) { return is_in_name(c) || llvm::is_contained({'.', ':', '/'}, c); });
    const bool is_method = (api.contains("Tensor.") || api.contains("Tensor::") ||
                            input_.raw.take_front(finding.offset).ends_with(".")) &&
                           !spells_torch(name);
    if (is_method) return ("." + member).str();
    return places_of(member, name).empty() && !spells_torch(name) ? "" : name.str();
  }

  bool lacks(llvm::StringRef piece) const {
    return places_of(piece, edited_.code).size() < places_of(piece, output_.code).size();
  }

  bool take(const std::string& piece, std::size_t before, std::size_t after) {
    std::size_t& taken = taken_[piece];
    if (after + taken >= before) return false;
    ++taken;
    return true;
  }

  bool take_marker(const Finding& finding) {
    const std::string marker = (kMarker + finding.api + ";").str();
    const std::size_t before = output_.raw.count(marker);
    return before == 0 || take(marker, before, edited_.raw.count(marker));
  }

  Text input_;
  Text output_;
  Text edited_;
  std::vector<std::pair<std::size_t, std::size_t>> ranges_;
  std::vector<unsigned> replaced_lines_;  ///< Of the output.
  std::map<std::pair<std::size_t, std::string>, std::size_t> seen_;
  std::map<std::string, std::size_t> taken_;
};

/// The other unanalysed regions may hide uses beyond their own line.
bool is_about_its_line(const Finding& finding) {
  return finding.status == Status::kUnsupported ||
         llvm::is_contained(
             {codes::kUninstantiated, codes::kUnresolvedName, codes::kDoesNotCompile},
             finding.code);
}

}  // namespace

void settle_hand_ports(Conversion& conversion, const fs::path& path, std::string_view output,
                       const std::optional<std::string>& edited) {
  const auto is_open = [&](const Finding& finding) {
    return finding.status >= Status::kUnsupported && finding.file == path.native();
  };
  if (llvm::none_of(conversion.findings, is_open)) return;
  const auto change = std::ranges::find(conversion.changes, path, &FileChange::path);
  const std::string_view input =
      change != conversion.changes.end() && change->before ? *change->before : output;
  std::optional<Evidence> evidence;
  if (edited) evidence.emplace(path, input, output, *edited);
  auto found = llvm::make_filter_range(conversion.findings, is_open);
  std::vector<std::reference_wrapper<Finding>> open(found.begin(), found.end());
  // Among uses that are spelled alike, those on edited lines have the first claim.
  if (evidence)
    std::ranges::stable_partition(open,
                                  [&](const Finding& each) { return evidence->is_touched(each); });
  for (Finding& finding : open) {
    if (evidence && !(is_about_its_line(finding) && evidence->is_ported(finding))) continue;
    finding.status = Status::kConverted;
    finding.code = codes::kPortedByHand;
    finding.message = edited ? "ported by hand" : "its file was deleted from the port";
    finding.hint.clear();
  }
  if (edited && llvm::none_of(conversion.findings, is_open) &&
      has_word(without_comments(path, *edited), "import torch")) {
    conversion.notes.push_back(
        fmt::format("{} was ported by hand, but still imports torch", path.string()));
  }
}

}  // namespace opferry
