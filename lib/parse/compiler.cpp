#include "lib/parse/compiler.h"

#include <clang/Driver/CreateInvocationFromArgs.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/TextDiagnosticBuffer.h>
#include <clang/Lex/HeaderSearchOptions.h>
#include <clang/Lex/PreprocessorOptions.h>

#include "lib/base/archive.h"
#include "opferry/error.h"

namespace opferry {
namespace {

namespace vfs = llvm::vfs;

class StampedDisk : public vfs::ProxyFileSystem {
 public:
  explicit StampedDisk(FileStamps& stamps)
      : ProxyFileSystem(vfs::createPhysicalFileSystem()), stamps_(stamps) {}

  llvm::ErrorOr<vfs::Status> status(const llvm::Twine& path) override {
    stamps_.add_lookup(path.str());
    return ProxyFileSystem::status(path);
  }
  llvm::ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const llvm::Twine& path) override {
    stamps_.add_lookup(path.str());
    return ProxyFileSystem::openFileForRead(path);
  }

 private:
  FileStamps& stamps_;
};

llvm::IntrusiveRefCntPtr<vfs::FileSystem> file_system(const Invocation& invocation,
                                                      FileStamps& stamps) {
  auto memory = llvm::makeIntrusiveRefCnt<vfs::InMemoryFileSystem>();
  auto files = llvm::makeIntrusiveRefCnt<vfs::OverlayFileSystem>(
      llvm::makeIntrusiveRefCnt<StampedDisk>(stamps));
  files->pushOverlay(memory);
  for (const auto& [path, bytes] : invocation.mounted) {
    memory->addFile(path, 0, llvm::MemoryBuffer::getMemBufferCopy(bytes));
  }
  return files;
}

std::string find_standard_library(std::string_view request) {
  auto command = archive::unpack<std::vector<std::string>>(request);
  command.emplace_back("/dev/null");
  clang::IgnoringDiagConsumer diagnostics;
  FileStamps unused;
  const auto compiler = make_compiler({std::move(command)}, diagnostics, unused);
  for (const auto& folder : compiler->getHeaderSearchOpts().UserEntries) {
    if (const fs::path path = fs::path(folder.Path) / "vector"; is_file(path))
      return fs::canonical(path).parent_path();
  }
  return {};
}

}  // namespace

std::unique_ptr<clang::CompilerInstance> make_compiler(const Invocation& invocation,
                                                       clang::DiagnosticConsumer& diagnostics,
                                                       FileStamps& stamps) {
  std::vector<const char*> arguments;
  arguments.reserve(invocation.command.size());
  for (const std::string& argument : invocation.command) arguments.push_back(argument.c_str());

  const auto files = file_system(invocation, stamps);
  clang::DiagnosticOptions driver_options;
  clang::TextDiagnosticBuffer complaints;
  std::shared_ptr<clang::CompilerInvocation> options =
      clang::createInvocation(arguments, {.Diags = clang::CompilerInstance::createDiagnostics(
                                              *files, driver_options, &complaints, false),
                                          .VFS = files});
  if (complaints.err_begin() != complaints.err_end()) {
    throw Error("Clang refuses the compiler flags: " + complaints.err_begin()->second);
  }
  if (!options) throw Error("Clang refuses the compiler flags");
  options->getFrontendOpts().DisableFree = true;
  options->getFrontendOpts().SkipFunctionBodies = true;  // The consumer chooses which.
  options->getDiagnosticOpts().ShowCarets = false;       // Or it prints a count of errors.

  auto compiler = std::make_unique<clang::CompilerInstance>(std::move(options));
  compiler->setVirtualFileSystem(files);
  compiler->createDiagnostics(&diagnostics, false);
  compiler->getDiagnostics().setFatalsAsError(true);
  return compiler;
}

void start_from(clang::CompilerInstance& compiler, const std::string& path) {
  clang::PreprocessorOptions& options = compiler.getPreprocessorOpts();
  options.ImplicitPCHInclude = path;
  // The cache has checked it, and the file's own macros and include folders are bound to differ.
  options.DisablePCHOrModuleValidation = clang::DisableValidationForModuleKind::PCH;
}

const Task kFindStandardLibrary = {"find-standard-library", find_standard_library};

}  // namespace opferry
