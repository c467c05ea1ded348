#include "lib/cache/unpacked_python.h"

namespace opferry {
namespace {

/// Byte code is written for our own modules, and never into the user's environment.
constexpr const char* kRunModule = R"(
import runpy
from importlib.machinery import SourceFileLoader
folder, write = sys.argv.pop(1), SourceFileLoader.set_data
def write_own(loader, path, data, **options):
    if path.startswith(folder + "/"):
        write(loader, path, data, **options)
SourceFileLoader.set_data, sys.dont_write_bytecode = write_own, False
sys.path.insert(0, folder)
runpy.run_module(sys.argv.pop(1), run_name="__main__")
)";

}  // namespace

UnpackedPython::UnpackedPython(const FileMap& files, const Cache* cache)
    : cache_(cache), entry_(Cache::name("byte-code", files)) {
  for (const auto& [path, bytes] : files) {
    write_file(folder() / path, bytes);
    if (path.ends_with(".pyc")) built_in_.insert(path);
    // Python takes byte code only for a source with the time that it was compiled from.
    fs::last_write_time(folder() / path,
                        std::chrono::file_clock::from_sys(std::chrono::sys_seconds()));
  }
  if (cache_ != nullptr) byte_code_ = cache_->find<FileMap>(entry_).value_or(FileMap());
  for (const auto& [path, bytes] : byte_code_) write_file(folder() / path, bytes);
}

ProgramResult UnpackedPython::run(const fs::path& interpreter, const std::string& module,
                                  std::vector<std::string> arguments, std::chrono::seconds limit,
                                  const std::stop_token& cancel) {
  arguments.insert(arguments.begin(), {folder(), module});
  ProgramResult result = run_python(interpreter, kRunModule, arguments, limit, cancel);
  if (cache_ != nullptr) keep_new_byte_code();
  return result;
}

void UnpackedPython::keep_new_byte_code() {
  const std::size_t known = byte_code_.size();
  for (const fs::path& file : fs::recursive_directory_iterator(folder())) {
    if (file.extension() != ".pyc") continue;
    const std::string name = file.lexically_relative(folder());
    if (!byte_code_.contains(name) && !built_in_.contains(name))
      byte_code_.emplace(name, read_file(file));
  }
  if (byte_code_.size() > known) cache_->store(entry_, byte_code_, {});
}

}  // namespace opferry
