#include "lib/parse/parse_task.h"

#include <llvm/ADT/STLExtras.h>

#include "lib/base/archive.h"
#include "lib/parse/frontend.h"
#include "lib/parse/precompile.h"
#include "lib/parse/repairs.h"
#include "matchers/api_name.h"

namespace opferry {
namespace {

/// Less text than this is parsed about as fast as a preamble is checked and loaded.
constexpr std::uint64_t kBytesWorthAPreamble = 128U << 10U;

/// The names of other libraries that the rules have, as RuleTable would match them.
class ExternalNames {
 public:
  explicit ExternalNames(const std::vector<Rule::Subject>& subjects) {
    for (const auto& [kind, name] : subjects) {
      const bool is_prefix = name.ends_with('*') && !name.ends_with("operator*");
      std::string key = api_key(name);
      if (is_prefix) key.pop_back();
      (is_prefix ? prefixes_ : exact_).emplace(std::move(key), kind);
    }
  }

  bool contain(UseKind kind, std::string_view name) const {
    const std::string key = api_key(name);
    const auto covers = [&](const auto& row) {
      return row.second.value_or(kind) == kind && key.starts_with(row.first);
    };
    return llvm::any_of(llvm::make_range(exact_.equal_range(key)), covers) ||
           llvm::any_of(prefixes_, covers);
  }

 private:
  std::multimap<std::string, std::optional<UseKind>> exact_;
  std::multimap<std::string, std::optional<UseKind>> prefixes_;
};

class UnitParser {
 public:
  explicit UnitParser(const ParseRequest& request)
      : request_(request), project_(request.sources), external_names_(request.external_subjects) {}

  ParseAnswer run() {
    ParseAttempt shared = match_repaired(&UnitParser::match_on_shared_header);
    if (shared.may_lack_layers) return {match_repaired(&UnitParser::match_alone).result};
    if (!shared.names_clash || !request_.is_plain) return {std::move(shared.result), opening_};

    // The shared header declares more than this file asked for. Slowly, then, without it.
    ParseResult own = match_repaired(&UnitParser::match_alone).result;
    return {std::move(own.problems.size() < shared.result.problems.size() ? own : shared.result),
            opening_};
  }

 private:
  /// One repair may let Clang instantiate a template that needs another.
  ParseAttempt match_repaired(ParseAttempt (UnitParser::*match)(Invocation)) {
    constexpr int kMaxRounds = 5;
    Invocation invocation = request_.invocation;
    ParseAttempt first = (this->*match)(invocation);
    if (!project_[request_.sources.unit].is_cuda()) return first;
    std::optional<ParseAttempt> repaired;
    for (int round = 0; round < kMaxRounds; ++round) {
      if (!repair_for_clang(project_, repaired ? *repaired : first, invocation)) break;
      repaired = (this->*match)(invocation);
    }
    const bool is_better =
        repaired && (repaired->result.problems.empty() ||
                     repaired->result.problems.size() < first.result.problems.size());
    return std::move(is_better ? *repaired : first);
  }

  // NOLINTNEXTLINE(performance-unnecessary-value-param)
  ParseAttempt match_alone(Invocation invocation) {
    return match_unit(project_, scope_, invocation, {});
  }

  ParseAttempt match_on_shared_header(Invocation invocation) {
    if (!request_.has_shared_header) {
      invocation.command.insert(invocation.command.begin() + 1, {"-include", kSharedHeaderPath});
      return match_alone(std::move(invocation));
    }
    for (; misfits_ < request_.preambles.size(); ++misfits_) {
      const Preamble& preamble = request_.preambles[misfits_];
      const std::string text = preamble_text(preamble.opening);
      invocation.mounted[kPreamblePath] = text;
      ParseAttempt attempt =
          match_unit(project_, scope_, invocation, {passed_file(1 + misfits_), &preamble});
      invocation.mounted.erase(kPreamblePath);
      if (attempt.start.fits) return noting_opening(std::move(attempt), preamble.opening.bytes);
    }
    return noting_opening(match_unit(project_, scope_, invocation, {passed_file(0)}), 0);
  }

  ParseAttempt noting_opening(ParseAttempt attempt, std::uint64_t covered_bytes) {
    if (!opening_ && attempt.start.opening.bytes >= covered_bytes + kBytesWorthAPreamble)
      opening_ = std::move(attempt.start.opening);
    return attempt;
  }

  const ParseRequest& request_;
  UnitSources project_;
  ExternalNames external_names_;
  MatchScope scope_ = {
      .project_file = [this](std::string_view path) { return project_.find(path); },
      .is_torch_file =
          [this](std::string_view path) { return is_torch_file(request_.torch_include, path); },
      .wants_external =
          [this](UseKind kind, const std::string& name) {
            return external_names_.contain(kind, name);
          },
      .has_several_definitions =
          [this](std::string_view name) {
            return request_.sources.redefined_macros.contains(name);
          }};
  std::size_t misfits_ = 0;  ///< How many of the preambles have turned out not to fit.
  std::optional<Opening> opening_;
};

}  // namespace

const Task kParse = {"parse", [](std::string_view bytes) {
                       const auto request = archive::unpack<ParseRequest>(bytes);
                       return archive::pack(UnitParser(request).run());
                     }};

}  // namespace opferry
