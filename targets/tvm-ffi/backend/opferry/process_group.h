// c10d's process groups. Python passes a ring id.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "opferry/kernel_ops/process_group.h"
#include "opferry/module/values.h"

namespace opferry::detail {

template <>
struct Value<ProcessGroup> : Value<int64_t> {
  static std::optional<ProcessGroup> read(const Any& any) {
    const std::optional<int64_t> ring = Value<int64_t>::read(any);
    return ring ? std::optional(ProcessGroup(*ring)) : std::nullopt;
  }
};

template <>
struct Value<std::shared_ptr<ProcessGroup>> : Value<int64_t> {
  static std::optional<std::shared_ptr<ProcessGroup>> read(const Any& any) {
    const std::optional<ProcessGroup> group = Value<ProcessGroup>::read(any);
    return group ? std::optional(std::make_shared<ProcessGroup>(*group)) : std::nullopt;
  }
};

}  // namespace opferry::detail
