// A tensor's text: its values in nested brackets, then its type and sizes.
#pragma once

#include <cstdint>
#include <ostream>

#include "opferry/copies.h"
#include "opferry/deprecated.h"

namespace opferry::detail {

inline void print_values(std::ostream& out, const Tensor& host) {
  if (opferry::dim(host) == 0) {
    out << opferry::item(host);
    return;
  }
  out << '[';
  for (int64_t i = 0; i < opferry::size(host, 0); ++i) {
    if (i > 0) out << (opferry::dim(host) == 1 ? ", " : ",\n");
    detail::print_values(out, opferry::select(host, 0, i));
  }
  out << ']';
}

inline std::ostream& print_tensor(std::ostream& out, const Tensor& tensor) {
  if (!opferry::defined(tensor)) return out << "[ Tensor (undefined) ]";
  detail::print_values(out, opferry::cpu(tensor));
  return out << "\n[ " << opferry::toString(tensor) << opferry::sizes(tensor) << " ]";
}

}  // namespace opferry::detail
