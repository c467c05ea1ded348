#include "lib/driver/unknown_shapes.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include <array>

#include "lib/discover/discovery.h"
#include "lib/driver/cpu_paths.h"
#include "opferry/convert.h"

namespace opferry {
namespace {

/// One `def`, `impl` or `op` that gives a function.
struct Registration {
  const SourceFile* file;
  Span name;
  std::string_view key;  ///< The dispatch key, if it has one.
  Tokens function;       ///< What follows the name.
};

std::string_view key_in(const SourceText& text, Tokens tokens, std::string_view otherwise) {
  for (const Token& token : tokens) {
    if (text[token] == "[") break;
    for (const std::string_view key : {"kCUDA", "CUDA", "kCPU", "CPU", "kMeta", "Meta"}) {
      if (text[token] == key) return key.substr(key.front() == 'k' ? 1 : 0);
    }
  }
  return otherwise;
}

/// By the name, less its namespace and its schema.
using Registrations = std::map<std::string_view, std::vector<Registration>>;

void add_registrations(const SourceFile& file, Registrations& found) {
  const SourceText& text = file.text;
  const Tokens tokens = text.tokens();
  std::string_view block_key;
  std::size_t block_end = 0;
  for (std::size_t at = 0; at + 5 < tokens.size(); ++at) {
    if (tokens[at].kind != Token::Kind::kIdentifier || text[tokens[at + 1]] != "(") continue;
    const std::string_view word = text[tokens[at]];
    if (word.find("LIBRARY_IMPL") != std::string_view::npos) {
      block_key = text[tokens[at + 4]];
      block_end = after_group(text, tokens, after_group(text, tokens, at + 1));
    }
    if (at < 2 || (word != "def" && word != "impl" && word != "op")) continue;
    // A chain of `def` is a class's, whose methods are never exported.
    if (text[tokens[at - 1]] != "." || (word == "def" && text[tokens[at - 2]] == ")")) continue;
    const Tokens arguments = tokens.first(after_group(text, tokens, at + 1) - 1).subspan(at + 1);
    const auto name = llvm::find_if(arguments, [&](Token each) { return text[each][0] == '"'; });
    const auto comma = std::find_if(name, arguments.end(), [&](Token t) { return text[t] == ","; });
    const Branch* branch = file.directives.branch_at(tokens[at].span.begin);
    if (comma == arguments.end() || (branch != nullptr && branch->is_dead())) continue;
    const Tokens function(comma + 1, arguments.end());
    const llvm::StringRef full = llvm::StringRef(text[*name]).trim('"').split('(').first;
    const llvm::StringRef own = full.contains("::") ? full.split("::").second : full;
    found[own].push_back(
        {&file, name->span, key_in(text, function, at < block_end ? block_key : ""), function});
  }
}

bool may_give_shapes(const Registration& registration, CpuPaths& paths) {
  if (registration.key.ends_with("CUDA")) return false;
  const SourceText& text = registration.file->text;
  const Tokens tokens = registration.function;
  std::string_view name;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const std::string_view word = text[tokens[at]];
    if (word == "{" && text[tokens.front()] == "[") {
      const Tokens body = tokens.first(after_group(text, tokens, at)).subspan(at + 1);
      return !paths.always_fails(*registration.file, body);
    }
    if (text[tokens.front()] == "[") continue;
    if (word == "," || word == "<") break;
    if (tokens[at].kind == Token::Kind::kIdentifier) name = word;
  }
  return !paths.always_fails(name);
}

/// The project's Python files that give kernels or shapes to operators, as one text.
std::string python_that_describes(const Project& project) {
  std::string all;
  for (const fs::path& path : project.files()) {
    const fs::path file = project.root() / path;
    if (!is_python_name(path) || !is_file(file) || is_within(path, kRuntimeFolder)) continue;
    const std::string text = read_file(file);
    const auto has = [&](const char* word) { return text.find(word) != std::string::npos; };
    if (llvm::any_of(std::array{"register_fake", "impl_abstract", "register_kernel", "\"Meta\"",
                                "'Meta'", "twins.describe"},
                     has)) {
      all += text;
    }
  }
  return all;
}

Finding finding_for(std::string_view name, const Registration& registration) {
  const SourceText& text = registration.file->text;
  const Span span = registration.name;
  const Span line = text.line(span.begin);
  return {.file = registration.file->path,
          .line = text.line_number(span.begin),
          .column = span.begin - line.begin + 1,
          .api = std::string(name),
          .status = Status::kCaveat,
          .code = "unknown-shapes",
          .message = "it runs only on a GPU, so export cannot infer the shapes of its results",
          .hint = "to export a model that calls it, state them with opferry_runtime.twins.describe",
          .excerpt = std::string(text[line]),
          .offset = span.begin,
          .length = span.size()};
}

}  // namespace

std::map<FileId, std::vector<Finding>> find_unknown_shapes(const Project& project) {
  Registrations registrations;
  for (const SourceFile& file : project.sources()) {
    if (!file.is_library) add_registrations(file, registrations);
  }
  if (registrations.empty()) return {};
  CpuPaths paths(project);
  std::erase_if(registrations, [&](const auto& entry) {
    return llvm::any_of(entry.second,
                        [&](const Registration& each) { return may_give_shapes(each, paths); });
  });
  if (registrations.empty()) return {};

  const std::string python = python_that_describes(project);
  std::map<FileId, std::vector<Finding>> findings;
  for (const auto& [name, all] : registrations) {
    if (python.find(name) == std::string::npos)
      findings[all.front().file->id].push_back(finding_for(name, all.front()));
  }
  return findings;
}

}  // namespace opferry
