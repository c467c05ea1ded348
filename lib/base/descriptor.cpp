#include "lib/base/descriptor.h"

#include <sys/mman.h>

#include <cstring>

#include "opferry/error.h"

namespace opferry {

Descriptor Descriptor::in_memory() {
  Descriptor file(memfd_create("opferry", MFD_CLOEXEC));
  if (!file) throw Error(std::string("cannot create a file in memory: ") + std::strerror(errno));
  return file;
}

}  // namespace opferry
