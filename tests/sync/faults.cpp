// Loaded into the program with LD_PRELOAD, so that a kill, a full disk or an editor's save comes at
// an exact point of a run, and a test that fails can be repeated.
//
// FAULT_FOLDER  Only calls that change something below it are counted.
// FAULT_AT      The call, from 1, just before which the fault comes.
// FAULT_KIND    `kill`; `full`, which lasts; or `save`, which appends FAULT_TEXT to FAULT_FILE.

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

namespace {

std::string_view setting(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

template <class Function>
Function* real(Function* /*ours*/, const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

void save() {
  const int file = open(std::getenv("FAULT_FILE"), O_WRONLY | O_APPEND | O_CREAT, 0644);
  const std::string_view text = setting("FAULT_TEXT");
  real(write, "write")(file, text.data(), text.size());
  close(file);
}

/// Whether a call that needs room on the disk gets it.
bool count_call(std::string_view path) {
  static long count = 0;
  if (path.rfind(setting("FAULT_FOLDER"), 0) != 0) return true;
  const long at = std::strtol(std::getenv("FAULT_AT"), nullptr, 10);
  const std::string_view kind = setting("FAULT_KIND");
  if (++count == at) {
    std::fputs("fault\n", stderr);
    if (kind == "kill") std::raise(SIGKILL);
    if (kind == "save") save();
  }
  if (kind != "full" || count < at) return true;
  errno = ENOSPC;
  return false;
}

std::string path_of(int file) {
  std::array<char, 4096> path = {};
  const std::string link = "/proc/self/fd/" + std::to_string(file);
  return readlink(link.c_str(), path.data(), path.size() - 1) > 0 ? path.data() : "";
}

__attribute__((constructor)) void spare_other_programs() { unsetenv("LD_PRELOAD"); }

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved.
extern "C" {

ssize_t write(int file, const void* bytes, size_t size) {
  return count_call(path_of(file)) ? real(write, "write")(file, bytes, size) : -1;
}

int mkdir(const char* path, mode_t mode) noexcept {
  return count_call(path) ? real(mkdir, "mkdir")(path, mode) : -1;
}

int rename(const char* from, const char* to) noexcept {
  return count_call(to) ? real(rename, "rename")(from, to) : -1;
}

int renameat2(int here, const char* from, int there, const char* to, unsigned flags) noexcept {
  return count_call(to) ? real(renameat2, "renameat2")(here, from, there, to, flags) : -1;
}

int unlink(const char* path) noexcept {
  if (access(path, F_OK) == 0) count_call(path);
  return real(unlink, "unlink")(path);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
