#include "opferry/kernels/detail/mma_sm80.cuh"
#include "opferry/kernels/sparse_attention/launch.cuh"

namespace opferry::kernels::detail::attention {

Passes passes_sm80() { return {launch_forward<MmaSm80>, launch_backward<MmaSm80>}; }

}  // namespace opferry::kernels::detail::attention
