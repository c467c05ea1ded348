#include "lib/report/causes.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

#include <array>
#include <map>
#include <tuple>

#include "lib/base/codes.h"
#include "lib/base/shipped_files.h"
#include "lib/base/yaml.h"

namespace opferry {
namespace {

constexpr std::string_view kForExample = "for example: ";

/// The exceptions, by rule or by message.
using CaveatEffects = std::map<std::string, Effect, std::less<>>;

CaveatEffects read_caveat_effects() {
  const std::string name = "caveat_effects.yaml";
  const std::vector<YamlEntry> table =
      parse_yaml(name, shipped_files({}, "lib/report/data").at(name), "", YamlSource::kShipped);
  CaveatEffects effects;
  for (const YamlEntry& group : table.front().members()) {
    if (group.key == "version") continue;
    for (const std::string& id : group.texts())
      effects[id] = group.key == "mild" ? Effect::kMild : Effect::kMayChangeResult;
  }
  return effects;
}

bool is_build_file(const fs::path& file) {
  return file.filename() == "setup.py" || has_extension(file, {".cfg", ".cmake", ".toml", ".txt"});
}

/// What an unproved use's rule says about it, which follows the remark that it is unproved.
llvm::StringRef caveat_of_unproved(const Finding& finding) {
  return finding.code == "unproved" ? llvm::StringRef(finding.message).split("; ").second : "";
}

Effect effect_of_caveat(const Finding& finding) {
  static const CaveatEffects kListed = read_caveat_effects();
  const auto listed_or = [&](Effect usual) {
    const auto listed = kListed.find(finding.rule.empty() ? finding.message : finding.rule);
    return listed == kListed.end() ? usual : listed->second;
  };
  if (finding.code == codes::kCaveat)
    return is_build_file(finding.file) ? Effect::kMild : listed_or(Effect::kMayChangeResult);
  if (!caveat_of_unproved(finding).empty())
    return std::min(listed_or(Effect::kMayChangeResult), Effect::kUnproved);
  if (finding.code == "unproved" || finding.code == "delegated") return Effect::kUnproved;
  if (llvm::is_contained({"leftover", "linked-folder", "name-in-string", "dependency"},
                         finding.code))
    return listed_or(Effect::kStillNeedsPyTorch);
  return Effect::kMayChangeResult;
}

/// As far as the finding alone tells.
Effect effect_of(const Finding& finding) {
  if (finding.status == Status::kConverted) return Effect::kNone;
  if (finding.status == Status::kCaveat) return effect_of_caveat(finding);
  if (finding.code == codes::kMergeConflict) return Effect::kConflict;
  if (finding.code == codes::kDoesNotCompile) return Effect::kStopsBuild;
  if (finding.status == Status::kUnanalysed) return Effect::kUnanalysed;
  const bool is_module = finding.file.ends_with(".py") && !is_build_file(finding.file);
  return is_module ? Effect::kFailsWhenRun : Effect::kStopsBuild;
}

/// One missing macro or header makes a compiler say many things.
bool is_echo(const Finding& finding) {
  return finding.code == codes::kParseError || finding.code == codes::kUnresolvedName;
}

class Ranking {
 public:
  explicit Ranking(const Conversion& conversion)
      : findings_(conversion.findings), traces_(conversion.modules), library_(conversion) {}

  Plan run() && {
    judge_findings();
    group_findings();
    follow_imports();
    rank();
    return std::move(plan_);
  }

 private:
  void judge_findings() {
    for (const auto& [index, trace] : llvm::enumerate(traces_)) module_at_[trace.file] = index;
    for (const Finding& finding : findings_) {
      const Effect effect = effect_of(finding);
      const auto module = module_at_.find(finding.file);
      const bool stops = module != module_at_.end() && may_stop_an_import(finding) &&
                         llvm::is_contained(traces_[module->second].obstacles, finding.offset);
      plan_.effects.push_back(stops && effect != Effect::kConflict ? Effect::kStopsImport : effect);
    }
  }

  static bool may_stop_an_import(const Finding& finding) {
    return finding.status >= Status::kUnsupported || finding.code == "dependency";
  }

  void group_findings() {
    std::map<std::tuple<std::string, std::string, std::string>, std::size_t> known;
    for (const auto& [index, finding] : llvm::enumerate(findings_)) {
      const Effect effect = plan_.effects[index];
      if (effect == Effect::kNone) continue;
      const bool is_by_rule = effect == Effect::kMayChangeResult && finding.code == "unproved";
      const std::string message = is_by_rule ? caveat_of_unproved(finding).str() : finding.message;
      // With no rule there is no common reason, and each API is a piece of work of its own.
      const bool stands_alone = finding.rule.empty() && finding.status == Status::kUnsupported;
      const std::string hint = effect == Effect::kMayChangeResult ? "" : finding.hint;
      const auto [entry, is_new] = known.try_emplace(
          {is_echo(finding) ? finding.code : message, hint, stands_alone ? finding.api : ""},
          plan_.causes.size());
      if (is_new) plan_.causes.push_back({.message = message, .hint = finding.hint});
      Cause& cause = plan_.causes[entry->second];
      if (cause.message != message && !cause.message.starts_with(kForExample))
        cause.message.insert(0, kForExample);
      (is_in_library(finding.file) ? cause.in_library : cause.beside).push_back(index);
    }
    const auto effect = [&](std::size_t index) { return plan_.effects[index]; };
    for (Cause& cause : plan_.causes) {
      std::ranges::stable_sort(cause.in_library, {}, effect);
      std::ranges::stable_sort(cause.beside, {}, effect);
      cause.effect = effect(cause.foremost().front());
    }
  }

  bool is_in_library(const std::string& file) {
    const auto [entry, is_new] = is_in_library_.try_emplace(file);
    if (is_new) entry->second = library_.holds(file);
    return entry->second;
  }

  void follow_imports() {
    importers_.resize(traces_.size());
    std::set<std::string_view> edited_by_hand;  // Their traces are of text that the port has not.
    for (const Finding& finding : findings_) {
      if (finding.code == codes::kPortedByHand) edited_by_hand.insert(finding.file);
    }
    std::vector<std::size_t> stopped;
    for (const auto& [index, trace] : llvm::enumerate(traces_)) {
      plan_.modules.push_back({.file = trace.file, .is_library = is_in_library(trace.file)});
      for (const std::string& imported : trace.imports)
        importers_[module_at_.at(imported)].push_back(index);
      if (trace.imports_torch && !edited_by_hand.contains(trace.file)) stopped.push_back(index);
    }
    for (Cause& cause : plan_.causes) {
      const std::vector<std::size_t> own = modules_holding_obstacles(cause);
      llvm::append_range(stopped, own);
      cause.stopped_modules = llvm::count_if(with_importers(own), [&](const auto& reached) {
        return plan_.modules[reached.first].is_library == !cause.in_library.empty();
      });
    }
    for (const auto& [index, imported] : with_importers(stopped)) {
      plan_.modules[index].is_stopped = true;
      if (imported != index) plan_.modules[index].through = plan_.modules[imported].file;
    }
  }

  std::vector<std::size_t> modules_holding_obstacles(const Cause& cause) const {
    std::vector<std::size_t> modules;
    for (const std::size_t index :
         llvm::concat<const std::size_t>(cause.in_library, cause.beside)) {
      if (plan_.effects[index] == Effect::kStopsImport)
        modules.push_back(module_at_.at(findings_[index].file));
    }
    return modules;
  }

  /// Each with the next module on its shortest way to one of `modules`, which have themselves.
  std::map<std::size_t, std::size_t> with_importers(std::vector<std::size_t> modules) const {
    std::map<std::size_t, std::size_t> reached;
    for (const std::size_t module : modules) reached.emplace(module, module);
    for (std::size_t i = 0; i < modules.size(); ++i) {
      for (const std::size_t importer : importers_[modules[i]]) {
        if (reached.emplace(importer, modules[i]).second) modules.push_back(importer);
      }
    }
    return reached;
  }

  void rank() {
    std::ranges::stable_sort(plan_.causes, {}, [&](const Cause& cause) {
      return std::tuple(cause.in_library.empty(), cause.effect,
                        -static_cast<std::ptrdiff_t>(cause.stopped_modules),
                        is_echo(findings_[cause.foremost().front()]), -std::ssize(cause.in_library),
                        -std::ssize(cause.beside));
    });
    for (const auto& [index, cause] : llvm::enumerate(plan_.causes)) {
      for (const auto& [module, imported] : with_importers(modules_holding_obstacles(cause)))
        plan_.modules[module].causes.push_back(index);
    }
  }

  const std::vector<Finding>& findings_;
  const std::vector<ModuleTrace>& traces_;
  LibraryExtent library_;
  std::map<std::string, bool> is_in_library_;
  std::map<std::string, std::size_t> module_at_;
  std::vector<std::vector<std::size_t>> importers_;
  Plan plan_;
};

}  // namespace

LibraryExtent::LibraryExtent(const Conversion& conversion) {
  for (const fs::path& file : conversion.files) {
    if (file.filename() == "__init__.py") packages_.insert(file.parent_path());
  }
}

bool LibraryExtent::holds(const fs::path& file) const {
  static const llvm::Regex kTestFile(
      R"(^(conftest\.py|tests?[_.].*|.*_tests?\.[a-z]+|.*\.ipynb)$)");
  static const llvm::Regex kTestFolder("^(unit_?)?tests?$", llvm::Regex::IgnoreCase);
  static const llvm::Regex kOtherFolder(
      "^(bench(mark(ing)?)?|demo|doc|eval|example|experiment|notebook|sample|script|testing|tool|"
      "tutorial)s?$",
      llvm::Regex::IgnoreCase);
  fs::path above;
  for (const fs::path& folder : file.parent_path()) {
    // A package's own `tools` or `testing` is installed with it.
    if (kTestFolder.match(folder.native()) ||
        (kOtherFolder.match(folder.native()) && !packages_.contains(above)))
      return false;
    above /= folder;
  }
  return !kTestFile.match(file.filename().native());
}

Plan make_plan(const Conversion& conversion) { return Ranking(conversion).run(); }

std::string_view title_of(Effect effect) {
  constexpr std::array<std::string_view, 10> kTitles = {"Merge conflicts",   "Not analysed",
                                                        "Cannot be built",   "Stops an import",
                                                        "Fails when run",    "Can change a result",
                                                        "Not proved",        "Still needs PyTorch",
                                                        "Minor differences", "Converted"};
  return kTitles.at(static_cast<std::size_t>(effect));
}

}  // namespace opferry
