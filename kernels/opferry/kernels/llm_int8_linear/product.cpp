#include "opferry/kernels/llm_int8_linear/product.h"

#include <cublasLt.h>

#include <map>
#include <mutex>

#include "opferry/kernels/detail/host.h"

namespace opferry::kernels::detail {
namespace {

constexpr uint64_t kMostWorkspace = 32 << 20;

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS)
    fail<std::runtime_error>("llm_int8_linear: cuBLASLt error: ", cublasLtGetStatusName(status));
}

/// Of the current device. It is never destroyed, since CUDA may be gone by then.
cublasLtHandle_t handle() {
  static std::mutex mutex;
  static std::map<int, cublasLtHandle_t> handles;
  const std::lock_guard lock(mutex);
  cublasLtHandle_t& found = handles[current_device()];
  if (found == nullptr) {
    const OutsideCapture outside;
    check(cublasLtCreate(&found));
  }
  return found;
}

/// cuBLASLt's matrices are column-major, so it sees each of ours transposed.
cublasLtMatrixLayoutOpaque_t layout(cudaDataType type, int64_t rows, int64_t columns) {
  cublasLtMatrixLayoutOpaque_t result;
  check(cublasLtMatrixLayoutInit(&result, type, columns, rows, columns));
  return result;
}

}  // namespace

void int8_product(const Context& context, const int8_t* x, const int8_t* weight, int32_t* product,
                  int64_t rows, int64_t outputs, int64_t inputs) {
  cublasLtMatmulDescOpaque_t operation;
  check(cublasLtMatmulDescInit(&operation, CUBLAS_COMPUTE_32I, CUDA_R_32I));
  const cublasOperation_t transposed = CUBLAS_OP_T;
  check(cublasLtMatmulDescSetAttribute(&operation, CUBLASLT_MATMUL_DESC_TRANSA, &transposed,
                                       sizeof(transposed)));
  auto weight_layout = layout(CUDA_R_8I, outputs, inputs);
  auto x_layout = layout(CUDA_R_8I, rows, inputs);
  auto product_layout = layout(CUDA_R_32I, rows, outputs);

  cublasLtMatmulPreferenceOpaque_t preference;
  check(cublasLtMatmulPreferenceInit(&preference));
  const auto prefer = [&](cublasLtMatmulPreferenceAttributes_t attribute, auto value) {
    check(cublasLtMatmulPreferenceSetAttribute(&preference, attribute, &value, sizeof(value)));
  };
  prefer(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, kMostWorkspace);
  prefer(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, uint32_t{kInt8Alignment});

  cublasLtMatmulHeuristicResult_t choice = {};
  int choices = 0;
  check(cublasLtMatmulAlgoGetHeuristic(handle(), &operation, &weight_layout, &x_layout,
                                       &product_layout, &product_layout, &preference, 1, &choice,
                                       &choices));
  if (choices == 0) check(CUBLAS_STATUS_NOT_SUPPORTED);

  Scratch scratch(context);
  void* workspace = scratch.take<char>(static_cast<int64_t>(choice.workspaceSize));
  const int32_t one = 1;
  const int32_t zero = 0;
  check(cublasLtMatmul(handle(), &operation, &one, weight, &weight_layout, x, &x_layout, &zero,
                       product, &product_layout, product, &product_layout, &choice.algo, workspace,
                       choice.workspaceSize, context.stream));
}

}  // namespace opferry::kernels::detail
