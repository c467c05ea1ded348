// The plan as the last thing that a terminal shows.

#include <fmt/color.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>

#include <map>
#include <set>

#include "lib/base/encoding.h"
#include "lib/report/causes.h"
#include "lib/report/wording.h"

namespace opferry {
namespace {

constexpr std::size_t kNamedApis = 3;
constexpr std::size_t kLongestHint = 200;

/// No caveat that can change a result is left out.
std::size_t most_shown(Effect effect, bool is_library) {
  if (effect == Effect::kMayChangeResult) return SIZE_MAX;
  if (effect > Effect::kMayChangeResult) return 2;
  return is_library ? 6 : 3;
}

fmt::terminal_color colour_of(Effect effect) {
  if (effect < Effect::kMayChangeResult) return fmt::terminal_color::red;
  return effect == Effect::kMayChangeResult ? fmt::terminal_color::magenta
                                            : fmt::terminal_color::cyan;
}

/// A hint may name a hundred files.
std::string shortened(const std::string& hint) {
  if (hint.size() <= kLongestHint) return hint;
  return hint.substr(0, hint.rfind(' ', kLongestHint)) + " ... (--all has the whole hint)";
}

class PlanWriter {
 public:
  PlanWriter(const Conversion& conversion, const Plan& plan, bool in_full, bool colour)
      : conversion_(conversion), plan_(plan), in_full_(in_full), colour_(colour) {}

  std::string write() && {
    const std::span causes = plan_.causes;
    const std::size_t own =
        llvm::count_if(causes, [](const Cause& cause) { return !cause.in_library.empty(); });
    text_ = fmt::format("\n{}\n", styled(fmt::emphasis::bold, "What to do next"));
    write_part("The library", true, causes.first(own));
    if (own < causes.size()) write_part("Tests and examples", false, causes.subspan(own));
    return std::move(text_);
  }

 private:
  std::string styled(fmt::text_style style, std::string_view text) const {
    return colour_ ? fmt::format(style, "{}", text) : std::string(text);
  }

  void write_part(std::string_view title, bool is_library, std::span<const Cause> causes) {
    text_ += fmt::format("\n{}: {}{}\n", styled(fmt::emphasis::bold, title),
                         causes.empty() ? "nothing is left to do" : counted(causes.size(), "cause"),
                         state_of_imports(is_library));
    while (!causes.empty()) {
      const Effect effect = causes.front().effect;
      const std::size_t count = std::ranges::count(causes, effect, &Cause::effect);
      write_group(causes.first(count), in_full_ ? count : most_shown(effect, is_library));
      causes = causes.subspan(count);
    }
  }

  std::string state_of_imports(bool is_library) const {
    std::size_t all = 0;
    std::size_t stopped = 0;
    for (const Module& module : plan_.modules) {
      all += module.is_library == is_library ? 1 : 0;
      stopped += module.is_library == is_library && module.is_stopped ? 1 : 0;
    }
    if (stopped == 0) return "";
    return fmt::format("; {} of {} cannot be imported", stopped, counted(all, "Python module"));
  }

  void write_group(std::span<const Cause> causes, std::size_t most) {
    const Effect effect = causes.front().effect;
    text_ += fmt::format(
        "\n  {}\n", styled(fmt::emphasis::bold | fmt::fg(colour_of(effect)), title_of(effect)));
    const std::size_t shown = causes.size() - 1 <= most ? causes.size() : most;
    for (const Cause& cause : causes.first(shown)) write_cause(cause);
    std::size_t left_out = 0;
    for (const Cause& cause : causes.subspan(shown)) left_out += cause.foremost().size();
    if (left_out > 0)
      text_ += fmt::format("{:>7}  from {} more causes\n", left_out, causes.size() - shown);
  }

  void write_cause(const Cause& cause) {
    const auto add_line = [&](const std::string& line) {
      text_ += fmt::format("{:9}{}\n", "", printable(line));
    };
    text_ += fmt::format("{:>7}  {}{}\n", cause.foremost().size(),
                         styled(fmt::emphasis::bold, printable(names_of(cause))),
                         modules_stopped_by(cause));
    add_line(cause.message);
    if (!cause.hint.empty()) add_line("hint: " + (in_full_ ? cause.hint : shortened(cause.hint)));
    add_line(places_of(cause));
  }

  std::string modules_stopped_by(const Cause& cause) const {
    if (cause.stopped_modules == 0) return "";
    const std::string modules = counted(cause.stopped_modules, "module");
    const std::size_t count = llvm::count_if(cause.foremost(), [&](std::size_t index) {
      return plan_.effects[index] == Effect::kStopsImport;
    });
    if (count == 0 || count == cause.foremost().size()) return fmt::format(" (stops {})", modules);
    return fmt::format(" ({} of them {} {})", count, count == 1 ? "stops" : "stop", modules);
  }

  std::string names_of(const Cause& cause) const {
    std::map<std::string_view, std::size_t> counts;
    for (const std::size_t index : cause.foremost()) {
      const Finding& finding = conversion_.findings[index];
      ++counts[finding.api.empty() ? finding.code : finding.api];
    }
    std::vector<std::pair<std::string_view, std::size_t>> apis(counts.begin(), counts.end());
    llvm::stable_sort(apis, [](const auto& a, const auto& b) { return a.second > b.second; });
    const auto named = llvm::make_first_range(llvm::ArrayRef(apis).take_front(kNamedApis));
    const std::string names = fmt::format("{}", fmt::join(named, ", "));
    if (apis.size() <= kNamedApis) return names;
    return fmt::format("{} and {} more", names, apis.size() - kNamedApis);
  }

  std::string places_of(const Cause& cause) const {
    const std::vector<std::size_t>& findings = cause.foremost();
    const Finding& first = conversion_.findings[findings.front()];
    std::set<std::string_view> files;
    for (const std::size_t index : findings) files.insert(conversion_.findings[index].file);
    std::string text = fmt::format("{} {}:{}:{}", findings.size() == 1 ? "at" : "first at",
                                   first.file, first.line, first.column);
    if (files.size() > 1)
      text += fmt::format(", and in {}", counted(files.size() - 1, "more file"));
    if (!cause.in_library.empty() && !cause.beside.empty())
      text += fmt::format("; {} more in tests and examples", cause.beside.size());
    return text;
  }

  const Conversion& conversion_;
  const Plan& plan_;
  bool in_full_;
  bool colour_;
  std::string text_;
};

}  // namespace

std::string format_plan(const Conversion& conversion, const Plan& plan, bool in_full, bool colour) {
  return plan.causes.empty() ? "" : PlanWriter(conversion, plan, in_full, colour).write();
}

}  // namespace opferry
