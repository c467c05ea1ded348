# Error checks, and the handles of CUDA's libraries.
version: 1
rules:
  - id: cuda.check
    macro: [C10_CUDA_CHECK, AT_CUDA_CHECK]
    to: OPFERRY_CUDA_CHECK
    include: opferry/cuda/check.h
    examples:
      - gpu: "{ C10_CUDA_CHECK(cudaDeviceSynchronize()); return 1; }"
      - gpu: "{ AT_CUDA_CHECK(cudaErrorInvalidValue); return 1; }"

  - id: cuda.check.launch
    macro: C10_CUDA_KERNEL_LAUNCH_CHECK
    to: OPFERRY_CUDA_KERNEL_LAUNCH_CHECK
    include: opferry/cuda/check.h
    examples:
      - gpu: "{ C10_CUDA_KERNEL_LAUNCH_CHECK(); return 1; }"
      - gpu: "{ store<<<1, 4096>>>(nullptr, 0); C10_CUDA_KERNEL_LAUNCH_CHECK(); return 1; }"

  - id: cuda.check.warn
    macro: C10_CUDA_CHECK_WARN
    to: OPFERRY_CUDA_CHECK_WARN
    include: opferry/cuda/check.h
    examples:
      - gpu: "{ C10_CUDA_CHECK_WARN(cudaSetDevice(100)); return cudaGetLastError(); }"

  - id: cuda.check.ignore
    macro: C10_CUDA_IGNORE_ERROR
    to: OPFERRY_CUDA_IGNORE_ERROR
    include: opferry/cuda/check.h
    examples:
      - gpu: "{ C10_CUDA_IGNORE_ERROR(cudaSetDevice(100)); return cudaGetLastError(); }"

  - id: cuda.check.handled
    macro: C10_CUDA_ERROR_HANDLED
    to: OPFERRY_CUDA_ERROR_HANDLED
    include: opferry/cuda/check.h
    examples:
      - gpu: C10_CUDA_ERROR_HANDLED(cudaDeviceSynchronize())

  - id: cuda.check.clear
    macro: C10_CUDA_CLEAR_ERROR
    to: OPFERRY_CUDA_CLEAR_ERROR
    include: opferry/cuda/check.h
    examples:
      - gpu: "{ cudaSetDevice(100); C10_CUDA_CLEAR_ERROR(); return cudaGetLastError(); }"

  - id: cuda.check.cublas
    macro: TORCH_CUDABLAS_CHECK
    to: OPFERRY_CUBLAS_CHECK
    include: opferry/cuda/handles.h
    examples:
      - gpu: "{ TORCH_CUDABLAS_CHECK(CUBLAS_STATUS_SUCCESS); return 1; }"
      - gpu: "{ TORCH_CUDABLAS_CHECK(CUBLAS_STATUS_INVALID_VALUE); return 1; }"

  - id: cuda.check.cusparse
    macro: TORCH_CUDASPARSE_CHECK
    to: OPFERRY_CUSPARSE_CHECK
    include: opferry/cuda/handles.h
    examples:
      - gpu: "{ TORCH_CUDASPARSE_CHECK(CUSPARSE_STATUS_SUCCESS); return 1; }"
      - gpu: "{ TORCH_CUDASPARSE_CHECK(CUSPARSE_STATUS_INVALID_VALUE); return 1; }"

  - id: cuda.check.cusolver
    macro: TORCH_CUSOLVER_CHECK
    to: OPFERRY_CUSOLVER_CHECK
    include: opferry/cuda/handles.h
    examples:
      - compile: "{ TORCH_CUSOLVER_CHECK(CUSOLVER_STATUS_SUCCESS); return 1; }"

  - id: cuda.check.cudnn
    macro: AT_CUDNN_CHECK
    to: OPFERRY_CUDNN_CHECK
    include: opferry/cuda/cudnn.h
    examples:
      - gpu: "{ AT_CUDNN_CHECK(CUDNN_STATUS_SUCCESS); return 1; }"
      - gpu: '{ AT_CUDNN_CHECK(CUDNN_STATUS_BAD_PARAM, " in layer ", 3); return 1; }'

  - id: cuda.handle.cublas
    function: at::cuda::getCurrentCUDABlasHandle
    to: opferry::cublas_handle()
    include: opferry/cuda/handles.h
    examples:
      - gpu: "{ const at::cuda::CUDAStreamGuard guard(at::cuda::getStreamFromPool()); cudaStream_t bound = nullptr; cublasGetStream(at::cuda::getCurrentCUDABlasHandle(), &bound); return bound == guard.current_stream().stream(); }"

  - id: cuda.handle.cusparse
    function: at::cuda::getCurrentCUDASparseHandle
    to: opferry::cusparse_handle()
    include: opferry/cuda/handles.h
    examples:
      - gpu: "{ const at::cuda::CUDAStreamGuard guard(at::cuda::getStreamFromPool()); cudaStream_t bound = nullptr; cusparseGetStream(at::cuda::getCurrentCUDASparseHandle(), &bound); return bound == guard.current_stream().stream(); }"

  - id: cuda.handle.cudnn
    function: at::native::getCudnnHandle
    to: opferry::cudnn_handle()
    include: opferry/cuda/cudnn.h
    examples:
      - gpu: "{ const at::cuda::CUDAStreamGuard guard(at::cuda::getStreamFromPool()); cudaStream_t bound = nullptr; cudnnGetStream(at::native::getCudnnHandle(), &bound); return bound == guard.current_stream().stream(); }"

  - id: cuda.handle.cusolver
    function: at::cuda::getCurrentCUDASolverDnHandle
    to: opferry::cusolver_handle()
    include: opferry/cuda/handles.h
    examples:
      - compile: at::cuda::getCurrentCUDASolverDnHandle() != nullptr

  - id: cuda.handle.cublaslt
    function: at::cuda::getCurrentCUDABlasLtHandle
    to: opferry::cublaslt_handle()
    include: opferry/cuda/handles.h
    examples:
      - gpu: at::cuda::getCurrentCUDABlasLtHandle() != nullptr

  - id: cuda.handle.workspace
    function: at::cuda::getCUDABlasLtWorkspace
    to: opferry::cublaslt_workspace()
    include: opferry/cuda/handles.h
    examples:
      - gpu: cudaMemset(at::cuda::getCUDABlasLtWorkspace(), 0, at::cuda::getCUDABlasLtWorkspaceSize())

  - id: cuda.handle.workspace_size
    function: [at::cuda::getCUDABlasLtWorkspaceSize, at::cuda::getChosenWorkspaceSize]
    to: opferry::cublas_workspace_size()
    include: opferry/cuda/handles.h
    examples:
      - gpu: at::cuda::getCUDABlasLtWorkspaceSize() >= 1024 * 1024

  - id: cuda.data_type
    function: at::cuda::ScalarTypeToCudaDataType
    to: opferry::cuda_data_type($args)
    include: opferry/cuda/tensor.h
    examples:
      - gpu: "{ std::vector<int> types; for (auto type : {at::kByte, at::kChar, at::kShort, at::kInt, at::kLong, at::kHalf, at::kBFloat16, at::kFloat, at::kDouble, at::kComplexFloat, at::kFloat8_e4m3fn}) types.push_back(at::cuda::ScalarTypeToCudaDataType(type)); return types; }"
      - gpu: at::cuda::ScalarTypeToCudaDataType(at::kBool)
