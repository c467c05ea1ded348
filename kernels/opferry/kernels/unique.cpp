#include "opferry/kernels/unique.h"

#include "opferry/kernels/detail/host.h"
#include "opferry/kernels/unique/methods.h"

namespace opferry::kernels {
namespace {

using namespace detail;

// A shorter list is sorted in less time than a second wait for the stream takes.
constexpr int64_t kFewestToHash = 1 << 15;

void check_arguments(const Unique& arguments) {
  require_sizes("unique", {arguments.count, arguments.width});
  require_listable("unique", arguments.count, "values");
  require(arguments.width > 0 || arguments.count == 0, "unique: empty rows cannot be compared");
  require_dtype("unique: an index", arguments.index_dtype, {Dtype::kInt32, Dtype::kInt64});
}

KeyRange whole_range(Dtype dtype) { return {0, 8 * size_of(dtype)}; }

}  // namespace

void unique(const Context& context, const Unique& arguments, const RoomFor& room_for) {
  check_arguments(arguments);
  if (arguments.count == 0) return static_cast<void>(room_for(0));
  require(!is_capturing(context), "unique: only the padded form can be captured in a graph");
  KeyRange range = whole_range(arguments.dtype);
  const bool may_hash = arguments.width == 1 && arguments.count >= kFewestToHash;
  if (may_hash && unique_by_hashing(context, arguments, room_for, range)) return;
  unique_by_sorting(context, arguments, room_for, range, nullptr);
}

void unique_padded(const Context& context, const Unique& arguments, const UniqueResults& results,
                   int64_t* distinct) {
  check_arguments(arguments);
  require(distinct != nullptr, "unique: the padded form needs a place for the number of values");
  if (arguments.count == 0)
    return check(cudaMemsetAsync(distinct, 0, sizeof(*distinct), context.stream), "unique");
  unique_by_sorting(
      context, arguments, [&](int64_t) { return results; }, whole_range(arguments.dtype), distinct);
}

}  // namespace opferry::kernels
