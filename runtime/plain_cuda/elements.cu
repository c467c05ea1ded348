// Fills, copies and casts: one plain kernel each, as these serve only the tests.
#include "opferry/target/elements.h"

#include <cstdint>
#include <cstring>

#include "opferry/cuda/check.h"
#include "opferry/cuda/kernel.h"
#include "opferry/cuda/stream.h"
#include "opferry/cuda/tensor_info.h"
#include "opferry/half.h"
#include "opferry/metadata.h"

namespace opferry::target {
namespace {

using Bytes = TensorInfo<char, int64_t>;

struct Element {
  char bytes[16];
};

Bytes bytes_of(const Tensor& tensor) {
  return {static_cast<char*>(opferry::data(tensor)), static_cast<int>(opferry::dim(tensor)),
          target::sizes(tensor).data(), target::strides(tensor).data()};
}

__device__ char* element_at(const Bytes& tensor, int64_t position, int64_t width) {
  return tensor.data + width * IndexToOffset<char, int64_t, -1>::get(position, tensor);
}

__global__ void fill_kernel(int64_t count, Bytes tensor, Element value, int64_t width) {
  OPFERRY_KERNEL_LOOP_TYPE(i, count, int64_t) {
    memcpy(element_at(tensor, i, width), value.bytes, width);
  }
}

__global__ void copy_kernel(int64_t count, Bytes destination, Bytes source, int64_t width) {
  OPFERRY_KERNEL_LOOP_TYPE(i, count, int64_t) {
    memcpy(element_at(destination, i, width), element_at(source, i, width), width);
  }
}

template <typename To, typename From>
__global__ void cast_kernel(int64_t count, To* destination, const From* source) {
  OPFERRY_KERNEL_LOOP_TYPE(i, count, int64_t) {
    if constexpr (std::is_class_v<To> || std::is_class_v<From>) {
      destination[i] = static_cast<To>(static_cast<float>(source[i]));
    } else {
      destination[i] = static_cast<To>(source[i]);
    }
  }
}

template <typename... Parameters, typename... Args>
void launch(void (*kernel)(int64_t, Parameters...), int64_t count, const Args&... args) {
  constexpr int kThreads = 256;
  kernel<<<blocks_for(count, kThreads), kThreads, 0, opferry::current_stream()>>>(count, args...);
  OPFERRY_CUDA_KERNEL_LAUNCH_CHECK();
}

// Calls `action` with the tensor's typed pointer.
template <typename Action>
void with_data(const Tensor& tensor, const Action& action) {
  switch (target::dtype(tensor)) {
    case kBool:
      return action(opferry::data<bool>(tensor));
    case kInt:
      return action(opferry::data<int32_t>(tensor));
    case kLong:
      return action(opferry::data<int64_t>(tensor));
    case kHalf:
      return action(opferry::data<Half>(tensor));
    case kBFloat16:
      return action(opferry::data<BFloat16>(tensor));
    case kFloat:
      return action(opferry::data<float>(tensor));
    case kDouble:
      return action(opferry::data<double>(tensor));
    default:
      OPFERRY_ERROR("the plain CUDA back end cannot cast ",
                    opferry::toString(target::dtype(tensor)));
  }
}

}  // namespace

void fill(const Tensor& tensor, const void* element) {
  Element value{};
  std::memcpy(value.bytes, element, opferry::element_size(tensor));
  launch(fill_kernel, opferry::numel(tensor), bytes_of(tensor), value,
         opferry::element_size(tensor));
}

void copy(const Tensor& destination, const Tensor& source) {
  launch(copy_kernel, opferry::numel(source), bytes_of(destination), bytes_of(source),
         opferry::element_size(source));
}

Tensor cast(const Tensor& source, DataType dtype) {
  OPFERRY_CHECK(opferry::is_cuda(source), "the plain CUDA back end casts only on a GPU");
  const int64_t count = opferry::numel(source);
  const Tensor memory = target::allocate(count * static_cast<int64_t>(opferry::elementSize(dtype)),
                                         target::device(source), false);
  Tensor result = target::view(memory, dtype, target::sizes(source), target::strides(source), 0);
  with_data(result, [&](auto* to) {
    with_data(source, [&](auto* from) {
      launch(
          cast_kernel<std::remove_pointer_t<decltype(to)>, std::remove_pointer_t<decltype(from)>>,
          count, to, from);
    });
  });
  return result;
}

void transfer(const Tensor& destination, const Tensor& source) {
  OPFERRY_CUDA_CHECK(cudaMemcpyAsync(opferry::data(destination), opferry::data(source),
                                     opferry::nbytes(source), cudaMemcpyDefault,
                                     opferry::current_stream()));
}

}  // namespace opferry::target
