#include "lib/parse/parser.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/xxhash.h>

#include "lib/base/codes.h"
#include "lib/base/keepers.h"
#include "lib/parse/layer_headers.h"
#include "lib/parse/precompile.h"
#include "lib/parse/stand_ins.h"
#include "lib/rules/rule_table.h"
#include "opferry/convert.h"

namespace opferry {
namespace {

/// A file's id depends on which others were given, so the cache numbers them within their unit.
/// Returns nothing if `numbers` lacks one, as it does a header that a macro names.
std::optional<ParseResult> renumbered(ParseResult result, const std::map<FileId, FileId>& numbers) {
  bool is_whole = true;
  const auto change = [&](FileId& id) {
    const auto found = numbers.find(id);
    is_whole &= found != numbers.end();
    if (is_whole) id = found->second;
  };
  const auto change_all = [&]<class T>(std::set<T>& elements, auto id_of) {
    std::set<T> changed;
    for (T element : elements) {
      change(std::invoke(id_of, element));
      changed.insert(element);
    }
    elements = std::move(changed);
  };
  for (Use& use : result.matches.uses) change(use.file);
  for (ParseProblem& problem : result.problems) change(problem.position.file);
  change_all(result.matches.foreign_tokens, &ForeignToken::file);
  change_all(result.entered, std::identity());
  change_all(result.active_branches, &Position::file);
  change_all(result.expanded_macros, &Position::file);
  return is_whole ? std::optional(std::move(result)) : std::nullopt;
}

/// Which of the project's files an `#include MACRO` leads to is not known beforehand.
bool has_computed_include(const SourceFile& file) {
  return llvm::any_of(file.directives.all, [&](Span directive) {
    const std::span<const Token> tokens = file.text.tokens(directive);
    return tokens.size() > 2 && file.text[tokens[1]] == "include" &&
           tokens[2].kind == Token::Kind::kIdentifier;
  });
}

/// The mounted files hold the whole runtime, which is too much to copy into a key.
std::string digest_of_mounts(const Invocation& invocation) {
  std::string digest;
  for (const auto& [path, bytes] : invocation.mounted)
    digest += archive::pack(path, llvm::xxh3_64bits(bytes));
  return digest;
}

/// Puts what `as_pytorch` saw on the lines that came from upstream in place of what `result` saw.
void take_upstreams_lines(const Project& project, ParseResult as_pytorch, ParseResult& result) {
  const auto exchange = [&](auto& own, auto& other, auto position_of) {
    const auto is_upstreams = [&](const auto& element) {
      const Position position = std::invoke(position_of, element);
      return project[position.file].origin_at(position.offset) == Origin::kUpstream;
    };
    std::erase_if(own, is_upstreams);
    llvm::copy_if(other, std::inserter(own, own.end()), is_upstreams);
  };
  exchange(result.matches.uses, as_pytorch.matches.uses,
           [](const Use& use) { return Position{use.file, use.name.begin}; });
  exchange(result.matches.foreign_tokens, as_pytorch.matches.foreign_tokens,
           [](ForeignToken token) { return Position{token.file, token.offset}; });
  exchange(result.problems, as_pytorch.problems, &ParseProblem::position);
  // A crash or a timeout is on no line.
  if (as_pytorch.entered.empty()) llvm::append_range(result.problems, as_pytorch.problems);
}

}  // namespace

Parser::Parser(const Project& project, const RuleTable& rules, const Frontend& frontend,
               const Cache& cache, Keepers* keepers)
    : project_(project),
      rules_(rules),
      frontend_(frontend),
      cache_(cache),
      keepers_(keepers),
      preambles_(project, cache),
      needs_layers_(may_name_layers(project)) {
  for (const Rule& rule : rules.rules()) {
    if (rule.external) llvm::append_range(external_subjects_, rule.subjects);
  }
}

ParseResult Parser::parse(const Configuration& configuration) {
  const FileId unit = configuration.file;
  if (project_[unit].is_cuda() && frontend_.toolchain().cuda_root.empty()) {
    return {.problems = {{{unit, 0},
                          codes::kNoCuda,
                          "this file needs the CUDA toolkit's headers, which were not found",
                          "install the CUDA toolkit, or set CUDA_HOME to it"}}};
  }
  StandIns stand_ins = {.torch = torch_stand_ins(frontend_.prelude(), project_, unit, rules_)};
  if (configuration.is_port)
    stand_ins.target = target_stand_ins(frontend_.target(), frontend_.runtime(), project_, unit);
  ParseResult result = parse_on(configuration, stand_ins);
  if (!configuration.is_port) return result;
  if (llvm::any_of(project_.reachable_from(unit),
                   [&](FileId id) { return project_[id].origins.include(Origin::kUpstream); })) {
    read_as_pytorch(stand_ins.target);
    take_upstreams_lines(project_, parse_on(configuration, stand_ins), result);
    return result;
  }
  if (!includes_target(unit) || llvm::all_of(result.matches.uses, std::mem_fn(&Use::optional)))
    return result;
  // The stand-in knows little of the target. Code that compiles with the real one is no merge.
  stand_ins.target.clear();
  ParseResult exact = parse_on(configuration, stand_ins);
  return std::move(exact.problems.empty() ? exact : result);
}

bool Parser::includes_target(FileId unit) const {
  return !frontend_.toolchain().target_root.empty() &&
         llvm::any_of(project_.reachable_from(unit), [&](FileId id) {
           return llvm::any_of(project_[id].directives.includes, [&](const Include& include) {
             return frontend_.target().owns(include.header);
           });
         });
}

/// A precompiled header is deaf to the macros of the file that uses it. Those that switch the
/// operators of CUDA's own types change what the file means, so each choice has a header of its
/// own.
PrecompiledHeader& Parser::shared_header_for(const SourceFile& file) {
  std::vector<std::string> command = frontend_.toolchain().torch_command(language_of(file));
  if (file.is_cuda()) {
    std::set<std::string> switches;
    const auto take = [&](llvm::StringRef flag) {
      const llvm::StringRef name = flag.substr(2).split('=').first;
      if (!name.starts_with("__CUDA_NO_")) return false;
      if (flag.starts_with("-D")) switches.insert("-D" + name.str());
      if (flag.starts_with("-U")) switches.erase("-D" + name.str());
      return true;
    };
    std::erase_if(command, take);
    llvm::for_each(project_.build().flags_for(file.location, true).preprocessor, take);
    llvm::append_range(command, switches);
  }
  if (!needs_layers_) command.emplace_back(kHideLayers);
  const std::scoped_lock lock(mutex_);
  return shared_headers_.try_emplace(command, cache_, command, project_.options().cancel)
      .first->second;
}

ParseResult Parser::parse_on(const Configuration& configuration, const StandIns& stand_ins) {
  const SourceFile& file = project_[configuration.file];
  std::vector<std::string> command = frontend_.toolchain().torch_command(language_of(file));
  llvm::append_values(command, "-DTORCH_EXTENSION_NAME=extension", "-include", "torch/removed.h");
  if (configuration.is_port && file.is_header())
    llvm::append_values(command, "-include", "opferry/tensor.h");
  Invocation invocation =
      frontend_.invocation(project_, configuration, std::move(command), stand_ins);
  invocation.mounted[kSharedHeaderPath] = kSharedHeader;
  mount_empty_layer_headers(invocation);

  std::map<FileId, FileId> to_cache;
  std::map<FileId, FileId> from_cache;
  std::vector<fs::path> paths;
  bool may_reach_any = false;
  for (const FileId id : project_.reachable_from(file.id)) {
    from_cache[to_cache[id] = paths.size()] = id;
    paths.push_back(project_[id].location);
    may_reach_any |= has_computed_include(project_[id]);
  }
  if (may_reach_any) llvm::append_range(paths, project_.files());
  PrecompiledHeader& shared = shared_header_for(file);
  const std::string name =
      Cache::name("parse", shared.identity(), invocation.command, digest_of_mounts(invocation),
                  invocation.remapped, paths, project_.root(), external_subjects_);
  if (std::optional<ParseResult> known = cache_.find<ParseResult>(name)) {
    known->milliseconds = 0;
    return *renumbered(std::move(*known), from_cache);
  }

  ParseResult result = parse_afresh(configuration, std::move(invocation), shared);
  const FileStamps read = std::exchange(result.read, {});
  if (const auto portable = renumbered(result, to_cache);
      portable && shared.identity() != 0 && result.entered.contains(file.id)) {
    cache_.store(name, *portable, read);
  }
  return result;
}

ParseResult Parser::parse_afresh(const Configuration& configuration, Invocation invocation,
                                 PrecompiledHeader& shared) {
  const FileId unit = configuration.file;
  Preambles::Offers offers;
  if (shared.file()) offers = preambles_.offer(unit, invocation, shared);
  const ParseRequest request = {.invocation = std::move(invocation),
                                .sources = UnitSources::describe(project_, unit),
                                .external_subjects = external_subjects_,
                                .torch_include = frontend_.toolchain().torch_include,
                                .is_plain = configuration == Configuration{unit},
                                .has_shared_header = static_cast<bool>(shared.file()),
                                .preambles = offers.preambles};
  std::vector<int> files = {shared.file().number()};
  llvm::append_range(files, offers.files);
  ParseAnswer answer = ask_worker(request, files);
  if (answer.opening) preambles_.note(unit, offers, std::move(*answer.opening));

  auto& read = answer.result.read.by_path;
  read.merge(offers.read.by_path);
  for (std::size_t i = 0; i < files.size(); ++i) read.erase(passed_file(i));
  for (const auto& [path, text] : request.invocation.remapped) read.erase(path);
  return std::move(answer.result);
}

/// If the worker crashes or hangs, so says the result.
ParseAnswer Parser::ask_worker(const ParseRequest& request, std::span<const int> files) const {
  const Options& options = project_.options();
  const FileId unit = request.sources.unit;
  std::optional<Isolated> done = ask_keeper(request, files);
  if (!done)
    done = run_isolated(kParse, archive::pack(request), options.time_limit, options.cancel, files);
  const auto& [outcome, text, time] = *done;
  ParseAnswer answer;
  if (outcome == Isolated::Outcome::kFinished) {
    answer = archive::unpack<ParseAnswer>(text);
  } else if (outcome == Isolated::Outcome::kTimedOut) {
    answer.result.problems = {timeout_of(unit, options.time_limit)};
  } else if (!request.preambles.empty()) {
    // A preamble may save time, and must change nothing else.
    ParseRequest without = request;
    without.preambles.clear();
    answer.result = ask_worker(without, files).result;
  } else {
    answer.result.problems = {{{unit, 0},
                               codes::kCrash,
                               fmt::format("Clang crashed on this file ({})", text),
                               "exclude the file and port it by hand"}};
  }
  answer.result.milliseconds += time.count();
  return answer;
}

std::optional<Isolated> Parser::ask_keeper(const ParseRequest& request,
                                           std::span<const int> files) const {
  if (keepers_ == nullptr || !request.has_shared_header) return std::nullopt;
  const Options& options = project_.options();
  const std::span<const std::string> command = request.invocation.command;
  const std::span<const std::string> flags = command.first(command.size() - 1);
  const Keepers::Recipe recipe = {.task = kKeepParsing,
                                  .key = archive::pack(flags, digest_of_mounts(request.invocation)),
                                  .setup = [&] { return archive::pack(request); },
                                  .limit = options.time_limit,
                                  .files = files};
  ParseRequest unmounted = request;
  unmounted.invocation.mounted.clear();
  return keepers_->run(recipe, archive::pack(unmounted), options.cancel);
}

}  // namespace opferry
