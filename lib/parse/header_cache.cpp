#include "lib/parse/header_cache.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/Decl.h>
#include <clang/Basic/Version.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Frontend/TextDiagnosticBuffer.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <fmt/format.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

#include "lib/parse/compiler.h"
#include "lib/support/isolation.h"
#include "opferry/error.h"

namespace opferry {
namespace {

constexpr std::chrono::minutes kTimeLimit(30);

constexpr llvm::StringLiteral kSharedHeader = R"(
#include <torch/extension.h>
#if defined(__CUDACC__) && __has_include(<cusparse.h>) && __has_include(<cublas_v2.h>) && \
    __has_include(<cusolverDn.h>)
#include <ATen/cuda/CUDAContext.h>
#include <c10/cuda/CUDAGuard.h>
#endif
)";

/// Skipping bodies more than halves the time and size. The standard library's are kept, for
/// they are what instantiates the project's generic lambdas.
class SkipLibraryBodies : public clang::ASTConsumer {
 public:
  bool shouldSkipFunctionBody(clang::Decl* function) override {
    const auto* scope = function->getDeclContext()->getEnclosingNamespaceContext();
    for (; scope != nullptr; scope = scope->getParent()) {
      if (scope->isStdNamespace()) return false;
    }
    return true;
  }
};

class Precompile : public clang::GeneratePCHAction {
 public:
  std::vector<std::string> headers;

 protected:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef file) override {
    std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
    consumers.push_back(GeneratePCHAction::CreateASTConsumer(compiler, file));
    if (!consumers.back()) return nullptr;
    consumers.push_back(std::make_unique<SkipLibraryBodies>());
    return std::make_unique<clang::MultiplexConsumer>(std::move(consumers));
  }

  void EndSourceFileAction() override {
    const clang::SourceManager& sources = getCompilerInstance().getSourceManager();
    for (const auto& entry : llvm::make_range(sources.fileinfo_begin(), sources.fileinfo_end())) {
      headers.push_back(entry.first.getName().str());
    }
  }
};

std::string describe_header(llvm::StringRef path) {
  llvm::sys::fs::file_status status;
  if (llvm::sys::fs::status(path, status)) return fmt::format("gone\t{}\n", path.str());
  return fmt::format("{} {}\t{}\n", status.getSize(),
                     status.getLastModificationTime().time_since_epoch().count(), path.str());
}

std::string make_stamp(const fs::path& precompiled, const std::vector<std::string>& headers) {
  const auto bytes = llvm::MemoryBuffer::getFile(precompiled.string(), false, false);
  std::string stamp = fmt::format("{:x}\n", bytes ? llvm::xxh3_64bits((*bytes)->getBuffer()) : 0);
  for (const std::string& header : headers) stamp += describe_header(header);
  return stamp;
}

bool is_current(const fs::path& precompiled, const fs::path& stamp_file) {
  const auto stamp = llvm::MemoryBuffer::getFile(stamp_file.string());
  if (!stamp) return false;
  std::vector<std::string> headers;
  for (const llvm::StringRef line : llvm::split((*stamp)->getBuffer(), '\n')) {
    if (line.contains('\t')) headers.push_back(line.split('\t').second.str());
  }
  return !headers.empty() && make_stamp(precompiled, headers) == (*stamp)->getBuffer();
}

/// Returns the headers that went into `output`, which Clang writes atomically.
std::vector<std::string> precompile(std::vector<std::string> command, const fs::path& output) {
  const fs::path source = fs::path(output).replace_extension(".h");
  write_file(source, kSharedHeader);
  command.push_back(source);
  clang::TextDiagnosticBuffer diagnostics;
  const auto compiler = make_compiler(command, llvm::vfs::createPhysicalFileSystem(), diagnostics);
  compiler->getFrontendOpts().OutputFile = output;
  compiler->getFrontendOpts().ProgramAction = clang::frontend::GeneratePCH;
  Precompile action;
  if (!compiler->ExecuteAction(action)) {
    std::string cause = "Clang gave no reason";
    if (diagnostics.err_begin() != diagnostics.err_end()) {
      const auto& [location, message] = *diagnostics.err_begin();
      cause = location.isValid() ? location.printToString(compiler->getSourceManager()) + ": " : "";
      cause += message;
    }
    throw Error("cannot precompile PyTorch's headers: " + cause);
  }
  return std::move(action.headers);
}

/// Makes sure of a current entry in `folder`. The lock spares concurrent runs from each building
/// it.
fs::path ensure_entry(const std::vector<std::string>& command, const fs::path& folder) {
  const std::string identity = fmt::format("{}\n{}\n{}", clang::getClangFullVersion(),
                                           kSharedHeader.data(), fmt::join(command, "\n"));
  const fs::path base = folder / fmt::format("torch-{:016x}", llvm::xxh3_64bits(identity));
  const fs::path precompiled = base.string() + ".pch";
  const fs::path stamp = base.string() + ".stamp";
  if (is_current(precompiled, stamp)) return precompiled;

  int lock = -1;
  std::error_code error =
      llvm::sys::fs::create_directories(folder.string(), true, llvm::sys::fs::owner_all);
  if (!error) error = llvm::sys::fs::openFileForWrite(base.string() + ".lock", lock);
  if (error) throw Error(fmt::format("cannot write to '{}': {}", folder.string(), error.message()));
  const llvm::scope_exit unlock([&] { std::ignore = llvm::sys::fs::closeFile(lock); });
  std::ignore = llvm::sys::fs::lockFile(lock);  // Without it the work is only done twice.

  if (!is_current(precompiled, stamp)) {
    // Clang never runs in this process, whose other threads are forking.
    const Isolated built = run_isolated(
        [&] { return make_stamp(precompiled, precompile(command, precompiled)); }, kTimeLimit);
    if (built.outcome != Isolated::Outcome::kFinished) {
      throw Error("cannot precompile PyTorch's headers: " + built.text);
    }
    write_file(stamp, built.text);
  }
  return precompiled;
}

}  // namespace

HeaderCache::HeaderCache(const Toolchain& toolchain, fs::path folder)
    : toolchain_(toolchain), folder_(std::move(folder)) {
  llvm::SmallString<128> user_cache;
  if (folder_.empty() && llvm::sys::path::cache_directory(user_cache)) {
    folder_ = fs::path(user_cache.c_str()) / "opferry";
  }
}

fs::path HeaderCache::get(Language language) {
  Entry& entry = entries_.at(static_cast<std::size_t>(language));
  const std::scoped_lock lock(entry.mutex);
  if (entry.path.empty()) entry.path = prepare(language);
  return entry.path;
}

fs::path HeaderCache::prepare(Language language) {
  const std::vector<std::string> command = toolchain_.torch_command(language);
  try {
    return ensure_entry(command, folder_.empty() ? fallback_folder() : fs::absolute(folder_));
  } catch (const Error&) {
    // If the fault is not the cache's, this reports it.
    return ensure_entry(command, fallback_folder());
  }
}

const fs::path& HeaderCache::fallback_folder() {
  std::call_once(fallback_created_, [&] { fallback_.emplace(); });
  return fallback_->path();
}

}  // namespace opferry
