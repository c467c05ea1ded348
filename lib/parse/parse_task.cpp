#include "lib/parse/parse_task.h"

#include "lib/base/archive.h"
#include "lib/base/keepers.h"
#include "lib/parse/frontend.h"
#include "lib/parse/precompile.h"
#include "lib/parse/repairs.h"
#include "lib/rules/subject_index.h"

namespace opferry {
namespace {

/// Less text than this is parsed about as fast as a preamble is checked and loaded.
constexpr std::uint64_t kBytesWorthAPreamble = 128U << 10U;

/// A compiler on the request's preamble with this number or, past the last, on the shared header.
std::unique_ptr<UnitCompiler> compiler_on_header(const ParseRequest& request, Invocation invocation,
                                                 std::size_t number) {
  if (number == request.preambles.size())
    return std::make_unique<UnitCompiler>(invocation, passed_file(0));
  const std::string text = preamble_text(request.preambles[number].opening);
  invocation.mounted[kPreamblePath] = text;
  return std::make_unique<UnitCompiler>(invocation, passed_file(1 + number));
}

class UnitParser {
 public:
  /// `prepared` is null, or the compiler for the first attempt.
  explicit UnitParser(const ParseRequest& request, UnitCompiler* prepared = nullptr)
      : request_(request), prepared_(prepared), project_(request.sources) {
    for (const Rule::Subject& subject : request.external_subjects) external_names_.add(subject);
  }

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
    return UnitCompiler(invocation, "").match(project_, scope_, invocation.remapped, nullptr);
  }

  ParseAttempt match_on_shared_header(Invocation invocation) {
    if (!request_.has_shared_header) {
      invocation.command.insert(invocation.command.begin() + 1, {"-include", kSharedHeaderPath});
      return match_alone(std::move(invocation));
    }
    for (; misfits_ < request_.preambles.size(); ++misfits_) {
      const Preamble& preamble = request_.preambles[misfits_];
      ParseAttempt attempt = match_on_next_header(invocation, &preamble);
      if (attempt.start.fits) return noting_opening(std::move(attempt), preamble.opening.bytes);
    }
    return noting_opening(match_on_next_header(invocation, nullptr), 0);
  }

  ParseAttempt match_on_next_header(const Invocation& invocation, const Preamble* preamble) {
    if (UnitCompiler* const prepared = std::exchange(prepared_, nullptr))
      return prepared->match(project_, scope_, invocation.remapped, preamble);
    return compiler_on_header(request_, invocation, misfits_)
        ->match(project_, scope_, invocation.remapped, preamble);
  }

  ParseAttempt noting_opening(ParseAttempt attempt, std::uint64_t covered_bytes) {
    if (!opening_ && attempt.start.opening.bytes >= covered_bytes + kBytesWorthAPreamble)
      opening_ = std::move(attempt.start.opening);
    return attempt;
  }

  const ParseRequest& request_;
  UnitCompiler* prepared_;
  UnitSources project_;
  SubjectIndex external_names_;
  MatchScope scope_ = {
      .project_file = [this](std::string_view path) { return project_.find(path); },
      .is_torch_file =
          [this](std::string_view path) { return is_torch_file(request_.torch_include, path); },
      .wants_external =
          [this](UseKind kind, const std::string& name) {
            return !external_names_.exact(kind, name).empty() ||
                   !external_names_.by_prefix(kind, name).empty();
          },
      .has_several_definitions =
          [this](std::string_view name) {
            return request_.sources.redefined_macros.contains(name);
          }};
  std::size_t misfits_ = 0;  ///< How many of the preambles have turned out not to fit.
  std::optional<Opening> opening_;
};

std::string keep_parsing(std::string_view setup) {
  const auto first = archive::unpack<ParseRequest>(setup);
  const std::unique_ptr<UnitCompiler> compiler = compiler_on_header(first, first.invocation, 0);
  const Fork fork = fork_for_each_request([&] { return compiler->is_current(); },
                                          [&](auto parts) { compiler->load_early(parts); });
  auto request = archive::unpack<ParseRequest>(fork.request);
  request.invocation.mounted = first.invocation.mounted;
  std::string answer = archive::pack(UnitParser(request, compiler.get()).run());
  fork.teach(compiler->loaded_parts());
  return answer;
}

}  // namespace

const Task kKeepParsing = {"keep-parsing", keep_parsing, true};

const Task kParse = {"parse", [](std::string_view bytes) {
                       const auto request = archive::unpack<ParseRequest>(bytes);
                       return archive::pack(UnitParser(request).run());
                     }};

}  // namespace opferry
