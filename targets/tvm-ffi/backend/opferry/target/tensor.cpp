// Optimised copies of the calls that surround most kernels.
//
// nvcc optimises host code only when told to, and few projects tell it: under PyTorch these calls
// are in a library. Of an inline function the linker keeps the first copy, and the runtime's
// objects come before the extension's.
#include "opferry/target/tensor.h"

#include <tuple>

#include "opferry/cuda/stream.h"
#include "opferry/device_of.h"
#include "opferry/factories.h"

namespace opferry {
namespace {

template <typename Result>
using Question = Result (*)(const Tensor&);

template <typename... Elements>
constexpr auto kPointers = std::tuple(&opferry::data<Elements>...);

[[gnu::used]] constexpr auto kInUse = std::tuple(
    Question<Device>(opferry::device), Question<DataType>(opferry::dtype),
    Question<std::optional<Device>>(opferry::device_of), &opferry::options, &opferry::is_cuda,
    &opferry::is_contiguous, &opferry::dim, &opferry::numel, &opferry::size, &opferry::sizes,
    &opferry::stride, &opferry::strides,
    kPointers<void, float, double, Half, BFloat16, int32_t, int64_t, uint8_t>, &opferry::empty,
    &opferry::empty_like, &opferry::zeros, &opferry::zeros_like, &opferry::full, &opferry::clone,
    &opferry::contiguous, &opferry::current_stream, &detail::gpu);

}  // namespace
}  // namespace opferry
