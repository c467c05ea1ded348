#include "lib/rewrite/includes.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>

namespace opferry {
namespace {

std::string bare(const std::string& header) { return llvm::StringRef(header).trim("<>\"").str(); }

std::string delimited(const std::string& header) {
  return header.starts_with('<') ? header : '"' + bare(header) + '"';
}

/// The header that replaces `include`, empty if none does, or nothing if it stays.
std::optional<std::string> replacement(const Include& include,
                                       const std::vector<Decision>& decisions) {
  const auto found = llvm::partition_point(
      decisions, [&](const Decision& d) { return d.name.begin < include.name.begin; });
  if (found == decisions.end() || found->name != include.name || !found->replaces_header()) {
    return std::nullopt;
  }
  return found->rule->to->literal();
}

class Planner {
 public:
  Planner(const Project& project, FileId file, const std::vector<std::vector<Decision>>& decisions,
          const RuntimeFiles& runtime)
      : project_(project), file_(project[file]), decisions_(decisions), runtime_(runtime) {}

  std::vector<Rewrite> plan() {
    for (const auto& [include, target] : llvm::zip(file_.directives.includes, file_.included)) {
      if (include.form == Include::Form::kInclude) {
        convert(include, target);
      } else {
        rename(include);
      }
    }
    // The broadest first, so that a header is not added and then included by the next one.
    std::vector<Need> needs = collect_needs();
    llvm::stable_sort(needs, [](const Need& a, const Need& b) {
      return std::pair(a.conditions.size(), b.breadth) < std::pair(b.conditions.size(), a.breadth);
    });
    for (const Need& need : needs) {
      if (!is_met(need)) add(need);
    }
    return std::move(rewrites_);
  }

 private:
  /// An #include line of the converted file.
  struct Line {
    std::uint32_t end = 0;  ///< Where a new line can follow it.
    Conditions conditions;
    std::set<std::string> provides;
    bool was_torch = false;
    bool at_file_scope = true;
    bool is_own = true;  ///< Names these headers itself, not through one of the project's.
  };

  struct Need {
    std::string header;
    std::uint32_t offset = 0;
    Conditions conditions;
    std::size_t breadth = 0;
  };

  static bool holds_under(const Line& line, const Conditions& conditions) {
    return std::includes(conditions.begin(), conditions.end(), line.conditions.begin(),
                         line.conditions.end());
  }

  void convert(const Include& include, std::optional<FileId> target) {
    const std::optional<std::string> header = replacement(include, decisions_[file_.id]);
    Line line = {.end = file_.text.next_line(include.directive.end),
                 .conditions = file_.directives.requirements_at(include.name.begin),
                 .provides = runtime_.provided_by(bare(header.value_or(include.header))),
                 .was_torch = header.has_value(),
                 .at_file_scope = include.at_file_scope,
                 .is_own = !target};
    if (target) add_provisions_of(*target, line.provides);
    if (header) {
      const auto repeats = [&](const Line& earlier) {
        return earlier.is_own && earlier.provides.contains(bare(*header)) &&
               holds_under(earlier, line.conditions);
      };
      if (header->empty() || llvm::any_of(lines_, repeats)) {
        rewrites_.push_back({.span = file_.text.with_own_line(include.directive)});
      } else {
        rewrites_.push_back({.span = include.name, .pieces = {delimited(*header)}});
      }
    }
    lines_.push_back(std::move(line));
  }

  /// A name that is no line of its own cannot be dropped, so one that always exists stands in.
  void rename(const Include& include) {
    if (const std::optional<std::string> header = replacement(include, decisions_[file_.id])) {
      rewrites_.push_back(
          {.span = include.name, .pieces = {header->empty() ? "<cstddef>" : delimited(*header)}});
    }
  }

  void add_provisions_of(FileId header, std::set<std::string>& provides) const {
    for (const FileId id : project_.reachable_from(header)) {
      for (const Include& include : project_[id].directives.includes) {
        if (include.form != Include::Form::kInclude ||
            project_[id].directives.branch_at(include.name.begin) != nullptr)
          continue;
        provides.merge(runtime_.provided_by(
            bare(replacement(include, decisions_[id]).value_or(include.header))));
      }
    }
  }

  std::vector<Need> collect_needs() const {
    std::vector<Need> needs;
    std::set<std::pair<std::string, const Branch*>> seen;
    for (const Decision& decision : decisions_[file_.id]) {
      const bool follows_its_line = decision.kind == UseKind::kHeader;
      const std::uint32_t offset =
          follows_its_line ? file_.text.next_line(decision.name.end) : decision.name.begin;
      for (const std::string& header : decision.includes) {
        if (!seen.emplace(header, file_.directives.branch_at(decision.name.begin)).second) continue;
        needs.push_back({header, offset, file_.directives.requirements_at(decision.name.begin),
                         runtime_.provided_by(bare(header)).size()});
      }
    }
    return needs;
  }

  bool is_met(const Need& need) const {
    // A macro's body needs the header only where it is expanded.
    const bool in_macro = llvm::any_of(file_.directives.macros, [&](const MacroDefinition& macro) {
      return macro.body.contains(need.offset);
    });
    return llvm::any_of(lines_, [&](const Line& line) {
      // The original compiled, so a conditional include is taken to cover a conditional use.
      return line.provides.contains(bare(need.header)) && (in_macro || line.end <= need.offset) &&
             (line.conditions.empty() || !need.conditions.empty());
    });
  }

  void add(const Need& need) {
    const Line* best = nullptr;
    const auto rank = [](const Line& line) {
      return std::tuple(line.was_torch, line.was_torch ? line.conditions.size() : 0, line.end);
    };
    for (const Line& line : lines_) {
      if (line.end <= need.offset && line.at_file_scope && holds_under(line, need.conditions) &&
          (best == nullptr || rank(line) >= rank(*best))) {
        best = &line;
      }
    }
    Line added = best != nullptr
                     ? *best
                     : Line{.end = std::min(file_.directives.content_begin, need.offset)};
    added.provides = runtime_.provided_by(bare(need.header));

    const std::string line_break(file_.text.line_break(added.end));
    const bool starts_line = file_.text.line(added.end).begin == added.end;
    rewrites_.push_back({.span = {added.end, added.end},
                         .pieces = {(starts_line ? "" : line_break) + "#include " +
                                    delimited(need.header) + line_break}});
    lines_.push_back(std::move(added));
  }

  const Project& project_;
  const SourceFile& file_;
  const std::vector<std::vector<Decision>>& decisions_;
  const RuntimeFiles& runtime_;
  std::vector<Line> lines_;
  std::vector<Rewrite> rewrites_;
};

}  // namespace

std::vector<Rewrite> plan_includes(const Project& project, FileId file,
                                   const std::vector<std::vector<Decision>>& decisions,
                                   const RuntimeFiles& runtime) {
  return Planner(project, file, decisions, runtime).plan();
}

}  // namespace opferry
