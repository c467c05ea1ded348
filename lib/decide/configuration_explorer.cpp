#include "lib/decide/configuration_explorer.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <mutex>

#include "lib/base/codes.h"
#include "lib/base/parallel.h"
#include "lib/decide/macro_probes.h"
#include "lib/decide/token_evidence.h"
#include "matchers/api_name.h"
#include "opferry/convert.h"
#include "opferry/error.h"

namespace opferry {
namespace {

/// As `t.m()` does, where `m` is a parameter.
bool takes_member_name(const SourceText& text, const MacroDefinition& macro) {
  const std::span<const Token> body = text.tokens(macro.body);
  return macro.parameters &&
         std::ranges::adjacent_find(body, [&](const Token& joint, const Token& name) {
           return llvm::is_contained({".", "->"}, text[joint]) &&
                  llvm::is_contained(*macro.parameters, text[name]);
         }) != body.end();
}

/// Operators on tensors leave no sign in the tokens, so any code at all is worth a parse.
bool is_worth_parsing(const SourceFile& file, const Branch& branch, const RuleTable& rules) {
  for (const auto& [include, target] : llvm::zip(file.directives.includes, file.included)) {
    if (target && branch.body.contains(include.name)) return true;
  }
  const auto is_code = [&](const Token& token) {
    return !file.directives.in_directive(token.span.begin);
  };
  const auto defines_use = [&](const MacroDefinition& macro) {
    return branch.body.contains(macro.directive) &&
           (may_use_torch(file, macro.body, rules) || takes_member_name(file.text, macro));
  };
  return llvm::any_of(file.text.tokens(branch.body), is_code) ||
         llvm::any_of(file.directives.macros, defines_use);
}

/// A build may compile a file several times, as with -DT=float and -DT=Box. Macros that are only
/// tested need no parse of their own, since every branch gets one.
std::vector<unsigned> distinct_variants(const Project& project, const SourceFile& unit) {
  const std::size_t targets = project.build().count_targets_of(unit.location);
  if (targets < 2) return {0};
  std::set<std::string_view> words;
  for (const FileId id : project.reachable_from(unit.id)) {
    const SourceFile& file = project[id];
    if (file.is_library) continue;
    std::set<const Token*> tested;
    for (const Branch& branch : file.directives.branches) {
      for (const Token& token : file.text.tokens(branch.directive)) tested.insert(&token);
    }
    for (const Token& token : file.text.tokens()) {
      if (!tested.contains(&token)) words.insert(file.text[token]);
    }
  }
  std::vector<unsigned> variants;
  std::set<std::vector<std::string>> seen;
  for (unsigned variant = 0; variant <= targets; ++variant) {
    std::vector<std::string> macros =
        project.build().flags_for(unit.location, unit.is_cuda(), variant).preprocessor;
    std::erase_if(macros, [&](llvm::StringRef flag) {
      return !flag.consume_front("-D") || !words.contains(flag.split('=').first);
    });
    if (seen.insert(std::move(macros)).second) variants.push_back(variant);
  }
  return variants;
}

/// Whether the condition only asks for one of PyTorch's headers, as a way to tell its releases
/// apart.
bool is_header_test(std::string condition) {
  static const llvm::Regex kProbe(R"(^[!(]*__has_include\([<"]([^>"]+)[>"]\)+$)");
  std::erase(condition, ' ');
  llvm::SmallVector<llvm::StringRef> groups;
  return kProbe.match(condition, &groups) && is_torch_header(groups[1]);
}

bool is_version_test(llvm::StringRef condition) {
  if (condition.contains("__has_include")) return is_header_test(condition.str());
  return condition.contains("TORCH_VERSION_") &&
         llvm::all_of(llvm::split(condition, ' '), [](llvm::StringRef word) {
           return word.contains("TORCH_VERSION_") || word == "defined" || word.empty() ||
                  (!llvm::isAlpha(word.front()) && word.front() != '_');
         });
}

}  // namespace

ConfigurationExplorer::ConfigurationExplorer(const Options& options, const Project& project,
                                             const RuleTable& rules, const Target& target,
                                             UseLedger& ledger)
    : options_(options),
      project_(project),
      rules_(rules),
      target_(target),
      ledger_(ledger),
      relevant_files_(project, rules, target) {
  const CompilerFlags given = read_flags(options.compiler_flags, {});
  for (const llvm::StringRef flag : given.preprocessor) {
    if (flag.starts_with("-U")) undefined_.insert(flag.drop_front(2).str());
    if (flag.starts_with("-D")) undefined_.erase(flag.drop_front(2).split('=').first.str());
  }
}

void ConfigurationExplorer::explore(Parser& parser) {
  Round units;
  for (const SourceFile& file : project_.sources()) {
    if (!relevant_files_.reaches_torch(file.id) || file.is_header()) continue;
    for (const unsigned variant : distinct_variants(project_, file))
      units.insert({.file = file.id, .is_port = is_port(file.id), .variant = variant});
  }
  run_with_branches(parser, std::move(units));
  for (Round headers = unparsed_headers(); !headers.empty(); headers = unparsed_headers()) {
    run_with_branches(parser, std::move(headers));
  }
  probe_macros(parser);
}

void ConfigurationExplorer::run(
    Parser& parser, const Round& round,
    const std::function<void(const Configuration&, ParseResult&)>& absorb) {
  std::vector<Configuration> fresh;
  llvm::copy_if(round, std::back_inserter(fresh),
                [&](const auto& c) { return tried_.insert(c).second; });

  std::vector<std::optional<ParseResult>> results(fresh.size());
  std::size_t absorbed = 0;
  std::mutex mutex;
  const auto report = [&](const Configuration& configuration) {
    if (!options_.on_progress) return;
    options_.on_progress({parses_done_, tried_.size(), project_[configuration.file].path.native()});
  };
  if (!fresh.empty()) report(fresh.front());
  parallel_for(fresh.size(), options_.jobs, [&](std::size_t i) {
    if (options_.cancel.stop_requested()) throw Cancelled();
    const FileId unit = fresh[i].file;
    std::unique_lock lock(mutex);
    // A file may have any number of configurations, so they share its time.
    const bool has_time = time_spent_[unit] < options_.time_limit;
    if (!has_time) out_of_time_.insert(unit);
    lock.unlock();
    ParseResult result = has_time ? parser.parse(fresh[i]) : ParseResult();
    lock.lock();
    time_spent_[unit] += std::chrono::milliseconds(result.milliseconds);
    results[i] = std::move(result);
    for (; absorbed < fresh.size() && results[absorbed]; ++absorbed) {
      absorb(fresh[absorbed], *results[absorbed]);
      results[absorbed].reset();
    }
    ++parses_done_;
    report(fresh[i]);
  });
}

void ConfigurationExplorer::run_with_branches(Parser& parser, Round round) {
  for (; !round.empty(); round = untried_branches()) {
    run(parser, round, std::bind_front(&ConfigurationExplorer::absorb, this));
  }
}

void ConfigurationExplorer::absorb(const Configuration& configuration, ParseResult& result) {
  if (!result.entered.empty() && (configuration.forced.empty() || result.problems.empty())) {
    sound_.push_back(configuration);
  }
  for (const ParseProblem& problem : result.problems) {
    if (problem.code == codes::kTimeout) out_of_time_.insert(configuration.file);
    if (problem.code == codes::kMissingHeader && configuration.forced.empty())
      parsed_without_[problem.position].insert(result.entered.begin(), result.entered.end());
  }
  if (project_[configuration.file].is_header() && configuration.forced.empty() &&
      !result.problems.empty()) {
    broken_alone_.insert(configuration.file);
  }
  for (ParseProblem& problem : result.problems) {
    if (configuration.forced.empty()) {
      problems_.push_back(std::move(problem));
    } else {
      add_forced_problem(std::move(problem));
    }
  }
  if (!configuration.forced.empty() && result.problems.empty()) forget_errors_seen_through(result);
  for (const Use& use : result.matches.uses) {
    if (use.certainty != Certainty::kUnresolved || !relevant_files_.is_port(use.file))
      ledger_.add(use);
  }
  for (const ForeignToken token : result.matches.foreign_tokens) ledger_.add(token);
  for (const FileId file : result.entered) entered_by_.try_emplace(file, configuration);
  for (const Position branch : result.active_branches)
    activated_by_.try_emplace(branch, configuration);
  expanded_macros_.merge(result.expanded_macros);
}

/// A forced configuration may be for another platform. Its errors count only in code that no other
/// parse has seen and that may use PyTorch, and once for each branch.
void ConfigurationExplorer::add_forced_problem(ParseProblem problem) {
  const SourceFile& file = project_[problem.position.file];
  const Branch* branch = file.directives.branch_at(problem.position.offset);
  const Span region = branch != nullptr ? branch->body : file.text.whole();
  if (compiled_in(problem.position) != nullptr || !may_use_torch(file, region, rules_) ||
      !broken_regions_.insert({file.id, region.begin}).second) {
    return;
  }
  problem.hint += "; or leave this #if branch out with -U and its macro";
  forced_problems_.emplace_back(region, std::move(problem));
}

/// Code may be sound only in some configurations: a kernel's, say, where __CUDA_ARCH__ is defined.
void ConfigurationExplorer::forget_errors_seen_through(const ParseResult& clean) {
  std::erase_if(problems_, [&](const ParseProblem& problem) {
    const auto [file, offset] = problem.position;
    const Branch* branch = project_[file].directives.branch_at(offset);
    return problem.code == codes::kParseError && clean.entered.contains(file) &&
           (branch == nullptr || clean.active_branches.contains({file, branch->body.begin}));
  });
}

ConfigurationExplorer::Round ConfigurationExplorer::unparsed_headers() const {
  std::set<FileId> pending;
  for (const SourceFile& file : project_.sources()) {
    if (relevant_files_.reaches_torch(file.id) && !entered_by_.contains(file.id) &&
        !tried_.contains(plain(file.id))) {
      pending.insert(file.id);
    }
  }
  // A header is best seen through one that includes it, on which it may rely.
  std::set<FileId> outermost = pending;
  for (const FileId id : pending) {
    if (!outermost.contains(id)) continue;
    for (const FileId inner : llvm::drop_begin(project_.reachable_from(id))) outermost.erase(inner);
  }
  Round round;
  for (const FileId id : outermost) round.insert(plain(id));
  return round;
}

ConfigurationExplorer::Round ConfigurationExplorer::untried_branches() {
  Round round;
  for (const FileId id : llvm::make_first_range(entered_by_)) {
    const SourceFile& file = project_[id];
    if (!may_have_uses(file)) continue;
    for (const Branch& branch : file.directives.branches) {
      const Position body = {id, branch.body.begin};
      const Configuration* around = compiled_in({id, branch.directive.begin});
      if (around == nullptr || activated_by_.contains(body) || is_never_taken(id, branch) ||
          !tried_branches_.insert(body).second || !is_worth_parsing(file, branch, rules_)) {
        continue;
      }
      Configuration configuration = *around;
      const Conditions met = file.directives.requirements_at(branch.directive.begin);
      for (const auto& [condition, wanted] : branch.requirements) {
        if (!met.contains(condition)) configuration.forced[condition] = wanted;
      }
      round.insert(std::move(configuration));
    }
  }
  return round;
}

void ConfigurationExplorer::probe_macros(Parser& parser) {
  std::map<Configuration, std::string> probes;
  std::multimap<FileId, Span> bodies;
  for (const FileId id : llvm::make_first_range(entered_by_)) {
    const SourceFile& file = project_[id];
    for (const MacroDefinition& macro : file.directives.macros) {
      const Position name = {id, macro.name.begin};
      const Configuration* configuration = compiled_in(name);
      if (configuration != nullptr && !expanded_macros_.contains(name) &&
          may_use_torch(file, macro.body, rules_)) {
        std::string& code = probes[*configuration];
        code += probe_for(file, macro, code.size());
        bodies.emplace(id, macro.body);
      }
    }
  }
  Round round;
  for (const auto& [base, code] : probes)
    round.insert({base.file, base.forced, code, base.is_port, base.variant});

  run(parser, round, [&](const Configuration&, ParseResult& result) {
    for (Use& use : result.matches.uses) {
      const auto holds_use = [&](const auto& body) { return body.second.contains(use.name); };
      if (llvm::none_of(llvm::make_range(bodies.equal_range(use.file)), holds_use) ||
          (use.certainty == Certainty::kUnresolved && relevant_files_.is_port(use.file))) {
        continue;
      }
      use.certainty = std::min(use.certainty, Certainty::kAssumed);
      ledger_.add(use);
    }
  });
}

const Configuration* ConfigurationExplorer::compiled_in(Position position) const {
  if (const Branch* branch = project_[position.file].directives.branch_at(position.offset)) {
    const auto found = activated_by_.find({position.file, branch->body.begin});
    return found == activated_by_.end() ? nullptr : &found->second;
  }
  const auto found = entered_by_.find(position.file);
  return found == entered_by_.end() ? nullptr : &found->second;
}

bool ConfigurationExplorer::may_have_uses(const SourceFile& file) const {
  return relevant_files_.reaches_torch(file.id) || ledger_.has_uses(file.id) ||
         may_use_torch(file, file.text.whole(), rules_);
}

/// Besides `#if 0`: fallbacks such as `#ifndef TORCH_CHECK`, since the runtime has its own of each
/// macro, the code for other releases of PyTorch, and what the user rules out with -U.
bool ConfigurationExplorer::is_never_taken(FileId file, const Branch& branch) const {
  const Conditions met = project_[file].directives.requirements_at(branch.directive.begin);
  bool only_tests_version = compiled_in({file, branch.directive.begin}) != nullptr &&
                            !activated_by_.contains({file, branch.body.begin});
  for (const auto& [condition, wanted] : branch.requirements) {
    llvm::StringRef tested = condition;
    const bool tests_definition = tested.consume_front("defined ");
    if (wanted ? undefined_.contains(tested.str())
               : tests_definition && (rules_.names_macro(tested) || tested.starts_with("OPFERRY_")))
      return true;
    only_tests_version &= met.contains(condition) || is_version_test(condition);
  }
  return only_tests_version || branch.is_dead();
}

bool ConfigurationExplorer::is_dead(Position position) const {
  const Directives& directives = project_[position.file].directives;
  for (const Branch* branch = directives.branch_at(position.offset); branch != nullptr;
       branch = directives.branch_at(branch->directive.begin)) {
    if (is_never_taken(position.file, *branch)) return true;
  }
  return false;
}

/// A port is parsed on a stand-in for the target, so only trouble with signs of PyTorch counts.
bool ConfigurationExplorer::is_the_targets_own(const ParseProblem& problem) const {
  const SourceFile& file = project_[problem.position.file];
  const bool is_local = llvm::is_contained(
      {codes::kParseError, codes::kMissingHeader, codes::kInactiveBranch}, problem.code);
  if (!is_port(file.id) || (!is_local && problem.code != codes::kNoCuda)) return false;
  if (is_local && !entered_by_.contains(file.id)) return false;
  if (is_local && file.origin_at(problem.position.offset) == Origin::kUpstream) return false;
  const Span span = is_local
                        ? file.text.line(std::min(problem.position.offset, file.text.whole().end))
                        : file.text.whole();
  const bool names_target = llvm::StringRef(problem.message).contains("'" + target_.cpp_name);
  return !mentions_torch(file, span, rules_) &&
         (names_target || !has_unresolved_method(file, span));
}

bool ConfigurationExplorer::has_unresolved_method(const SourceFile& file, Span span) const {
  return llvm::any_of(file.text.tokens(span), [&](const Token& token) {
    return is_tensor_method(file.text, token, rules_) &&
           !ledger_.accounts_for(file.id, token.span.begin);
  });
}

std::vector<ParseProblem> ConfigurationExplorer::problems() const {
  std::vector<ParseProblem> all = problems_;
  for (const FileId unit : out_of_time_) all.push_back(timeout_of(unit, options_.time_limit));
  // A qualified name that did not resolve gets a finding of its own.
  for (const auto& [region, problem] : forced_problems_) {
    const SourceFile& file = project_[problem.position.file];
    if (names_a_tensor(file, region) || has_unresolved_method(file, region)) all.push_back(problem);
  }
  for (const Position body : tried_branches_) {
    const SourceFile& file = project_[body.file];
    const Branch* branch = file.directives.branch_at(body.offset);
    const Configuration* around =
        branch == nullptr ? nullptr : compiled_in({body.file, branch->directive.begin});
    if (around != nullptr && !out_of_time_.contains(around->file) && compiled_in(body) == nullptr &&
        is_worth_parsing(file, *branch, rules_) && may_use_torch(file, branch->body, rules_)) {
      all.push_back({{body.file, branch->directive.begin},
                     codes::kInactiveBranch,
                     "no configuration was found in which this branch is compiled",
                     "pass the macros that select it after '--'"});
    }
  }
  // Clang is not asked to understand OpenMP, whose clauses hold expressions.
  for (const FileId id : llvm::make_first_range(entered_by_)) {
    const SourceFile& file = project_[id];
    for (const Span pragma : file.directives.pragmas) {
      if (!is_dead({id, pragma.begin}) && calls_tensor_method(file, pragma, rules_)) {
        all.push_back({{id, pragma.begin},
                       codes::kUnresolvedName,
                       "this pragma seems to call a tensor's method",
                       "compute the value in a statement before the pragma"});
      }
    }
  }
  std::erase_if(all, std::bind_front(&ConfigurationExplorer::is_the_targets_own, this));
  return all;
}

}  // namespace opferry
