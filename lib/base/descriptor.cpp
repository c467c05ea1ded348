#include "lib/base/descriptor.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include <array>
#include <cstring>

#include "opferry/error.h"

namespace opferry {
namespace {

[[noreturn]] void fail(const char* action) {
  throw Error(fmt::format("cannot {}: {}", action, std::strerror(errno)));
}

}  // namespace

Descriptor Descriptor::in_memory() {
  Descriptor file(memfd_create("opferry", MFD_CLOEXEC));
  if (!file) fail("create a file in memory");
  return file;
}

std::pair<Descriptor, Descriptor> Descriptor::connected_pair() {
  std::array<int, 2> ends = {};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) fail("start a worker");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

std::string Descriptor::take_contents() const {
  std::string text(lseek(number_, 0, SEEK_END), '\0');
  if (pread(number_, text.data(), text.size(), 0) != std::ssize(text) ||
      ftruncate(number_, 0) != 0 || lseek(number_, 0, SEEK_SET) != 0) {
    fail("read a process's result");
  }
  return text;
}

}  // namespace opferry
