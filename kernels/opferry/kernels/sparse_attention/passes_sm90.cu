#include "opferry/kernels/detail/mma_sm90.cuh"
#include "opferry/kernels/sparse_attention/launch.cuh"

namespace opferry::kernels::detail::attention {

Passes passes_sm90() { return {launch_forward<MmaSm90>, launch_backward<MmaSm90>}; }

}  // namespace opferry::kernels::detail::attention
