#include "opferry/kernels/detail/mma_sm80.cuh"
#include "opferry/kernels/indexer/gradient.cuh"

namespace opferry::kernels::detail::indexer {

void launch_sm80(const Context& context, const Wave& wave) { launch<MmaSm80>(context, wave); }

}  // namespace opferry::kernels::detail::indexer
