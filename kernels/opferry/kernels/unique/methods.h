// The two ways to find distinct values. Their results are the same.
#pragma once

#include <cstdint>
#include <functional>

#include "opferry/kernels/unique.h"

namespace opferry::kernels::detail {

/// All keys lie in [least, least + 2^bits). A sort needs only those bits.
struct KeyRange {
  uint64_t least;
  int bits;
};

using RoomFor = std::function<UniqueResults(int64_t)>;

/// Does all the work if few values are distinct. Else returns false, and narrows `range`.
bool unique_by_hashing(const Context& context, const Unique& arguments, const RoomFor& room_for,
                       KeyRange& range);

/// With a `padded_count`, `room_for` is asked for `count` and nothing is read back.
void unique_by_sorting(const Context& context, const Unique& arguments, const RoomFor& room_for,
                       KeyRange range, int64_t* padded_count);

}  // namespace opferry::kernels::detail
