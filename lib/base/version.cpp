#include "opferry/version.h"

namespace opferry {

std::string_view version() { return OPFERRY_VERSION; }

}  // namespace opferry
