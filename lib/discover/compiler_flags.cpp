#include "lib/discover/compiler_flags.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/StringSaver.h>

#include <optional>
#include <set>

namespace opferry {
namespace {

struct Spelling {
  llvm::StringLiteral written;
  llvm::StringLiteral meaning;
};

constexpr llvm::StringLiteral kOptionsFile = "@";
constexpr llvm::StringLiteral kForHost = "-Xcompiler";
constexpr llvm::StringLiteral kForPreprocessor = "-Wp,";
constexpr llvm::StringLiteral kDropped = "";

// Of two that start alike, the longer comes first.
constexpr Spelling kSpellings[] = {
    {"-D", "-D"},
    {"--define-macro", "-D"},
    {"-U", "-U"},
    {"--undefine-macro", "-U"},
    {"-I", "-I"},
    {"--include-path", "-I"},
    {"-isystem", "-isystem"},
    {"--system-include", "-isystem"},
    {"-iquote", "-iquote"},
    {"-idirafter", "-idirafter"},
    {"-include-pch", kDropped},
    {"-include", "-include"},
    {"--pre-include", "-include"},
    {"-imacros", "-include"},
    {"-Wp,", kForPreprocessor},
    {"@", kOptionsFile},
    {"-optf", kOptionsFile},
    {"--options-file", kOptionsFile},
    {"-Xcompiler", kForHost},
    {"--compiler-options", kForHost},
    {"-MF", kDropped},
    {"-MT", kDropped},
};

/// The build's own PyTorch must not be mixed with the one in the precompiled header.
bool holds_torch(const fs::path& folder) {
  return is_file(folder / "ATen/ATen.h") || is_file(folder / "torch/torch.h");
}

std::vector<std::string> shell_words(llvm::StringRef text) {
  llvm::BumpPtrAllocator memory;
  llvm::StringSaver saver(memory);
  llvm::SmallVector<const char*> words;
  llvm::cl::TokenizeGNUCommandLine(text, saver, words);
  return {words.begin(), words.end()};
}

std::vector<std::string> values_of(std::initializer_list<std::string_view> options,
                                   const std::vector<std::string>& flags) {
  std::vector<std::string> values;
  for (std::size_t i = 1; i < flags.size(); ++i) {
    if (llvm::is_contained(options, flags[i - 1])) values.push_back(flags[i]);
  }
  return values;
}

class Reader {
 public:
  Reader(fs::path directory, bool for_nvcc)
      : directory_(std::move(directory)), for_nvcc_(for_nvcc) {}

  void read(const std::vector<std::string>& words, std::vector<std::string>& others) {
    for (std::size_t i = 0; i < words.size(); ++i) {
      llvm::StringRef value = words[i];
      if (llvm::is_contained({"-c", "-MD", "-MMD", "-MP", "-Xclang", "-Xpreprocessor"}, value))
        continue;
      if (value == "-o") {
        ++i;
        continue;
      }
      const Spelling* option = llvm::find_if(
          kSpellings, [&](const Spelling& each) { return value.consume_front(each.written); });
      if (option == std::end(kSpellings)) {
        others.push_back(words[i]);
        continue;
      }
      while (value.empty() && i + 1 < words.size()) {
        if (words[++i] != "-Xclang") value = words[i];
      }
      value.consume_front("=");
      if (!value.empty()) take(option->meaning, value, others);
    }
  }

  std::vector<std::string> preprocessor;

 private:
  void take(llvm::StringRef meaning, llvm::StringRef value, std::vector<std::string>& others) {
    if (meaning == "-D" || meaning == "-U") {
      const bool is_list = for_nvcc_ && value.find_first_of("\\\"'") == llvm::StringRef::npos;
      for (const llvm::StringRef macro : llvm::split(value, is_list ? ',' : '\0'))
        preprocessor.push_back((meaning + macro).str());
    } else if (meaning == kForHost || meaning == kForPreprocessor) {
      if (meaning == kForHost) llvm::append_values(others, meaning.str(), value.str());
      std::vector<std::string> repeated;
      for (const llvm::StringRef part : llvm::split(value, ',')) read(shell_words(part), repeated);
    } else if (meaning != kDropped) {
      for (const llvm::StringRef name : listed_paths(value)) take_path(meaning, name, others);
    }
  }

  /// nvcc takes several paths at once, with commas between them.
  std::vector<llvm::StringRef> listed_paths(llvm::StringRef value) const {
    std::error_code ignored;
    if (fs::exists(directory_ / value.str(), ignored)) return {value};
    const auto parts = llvm::split(value, ',');
    return {parts.begin(), parts.end()};
  }

  void take_path(llvm::StringRef meaning, llvm::StringRef name, std::vector<std::string>& others) {
    const fs::path path = directory_ / name.str();
    if (meaning == kOptionsFile) {
      if (!is_file(path) || !open_files_.insert(path).second) return;
      read(shell_words(read_file(path)), others);
      open_files_.erase(path);
    } else if (!holds_torch(path)) {
      // A forced include may also be found through the include folders.
      const bool is_searched = meaning == "-include" && !is_file(path);
      llvm::append_values(preprocessor, meaning.str(), is_searched ? name.str() : path.string());
    }
  }

  fs::path directory_;
  bool for_nvcc_;
  std::set<fs::path> open_files_;  ///< A file of options may name itself.
};

}  // namespace

void CompilerFlags::append(const CompilerFlags& more) {
  llvm::append_range(preprocessor, more.preprocessor);
  llvm::append_range(others, more.others);
}

std::vector<fs::path> CompilerFlags::include_dirs() const {
  const auto folders = values_of({"-I", "-isystem", "-iquote", "-idirafter"}, preprocessor);
  return {folders.begin(), folders.end()};
}

std::vector<std::string> CompilerFlags::forced_includes() const {
  return values_of({"-include"}, preprocessor);
}

CompilerFlags read_flags(const std::vector<std::string>& words, const fs::path& directory,
                         bool for_nvcc) {
  Reader reader(directory, for_nvcc);
  CompilerFlags flags;
  reader.read(words, flags.others);
  flags.preprocessor = std::move(reader.preprocessor);
  return flags;
}

}  // namespace opferry
