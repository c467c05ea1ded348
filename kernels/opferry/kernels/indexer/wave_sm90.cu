#include "opferry/kernels/detail/mma_sm90.cuh"
#include "opferry/kernels/indexer/gradient.cuh"

namespace opferry::kernels::detail::indexer {

void launch_sm90(const Context& context, const Wave& wave) { launch<MmaSm90>(context, wave); }

}  // namespace opferry::kernels::detail::indexer
