// c10d's process groups. Python passes a group from paddle.distributed, or a ring id.
#pragma once

#include <cstdint>
#include <memory>

#include "opferry/extension.h"
#include "opferry/kernel_ops/process_group.h"

namespace pybind11::detail {

template <>
struct type_caster<std::shared_ptr<opferry::ProcessGroup>> {
  PYBIND11_TYPE_CASTER(std::shared_ptr<opferry::ProcessGroup>, const_name("Group"));

  bool load(handle source, bool) {
    if (source.is_none()) return true;
    const object group = module_::import("paddle.distributed.communication.group").attr("Group");
    const object id =
        isinstance(source, group) ? source.attr("id") : reinterpret_borrow<object>(source);
    if (!isinstance<int_>(id)) return false;
    value = std::make_shared<opferry::ProcessGroup>(id.cast<int64_t>());
    return true;
  }
};

template <>
struct type_caster<opferry::ProcessGroup> : type_caster<std::shared_ptr<opferry::ProcessGroup>> {
  template <typename T>
  using cast_op_type = pybind11::detail::cast_op_type<T>;
  operator opferry::ProcessGroup*() { return value.get(); }
  operator opferry::ProcessGroup&() {
    if (value == nullptr) throw reference_cast_error();
    return *value;
  }
};

}  // namespace pybind11::detail
