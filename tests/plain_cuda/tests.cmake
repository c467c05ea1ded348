# The double of Paddle, and the runtime's tests on it. runtime/CMakeLists.txt includes this.

# Shared, as a framework is: the benchmark must pay for calls into it.
add_library(opferry_plain_cuda SHARED
  cuda_backend/opferry/bare/memory.cpp element_kernels/opferry/target/elements.cu
  "${CMAKE_CURRENT_LIST_DIR}/paddle_gpu.cpp" "${CMAKE_CURRENT_LIST_DIR}/tensor.cpp"
  "${CMAKE_CURRENT_LIST_DIR}/for_python.cu")
target_include_directories(opferry_plain_cuda PUBLIC "${CMAKE_CURRENT_LIST_DIR}")
target_compile_options(opferry_plain_cuda PUBLIC $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra>)
target_link_libraries(opferry_plain_cuda PUBLIC opferry_runtime_cuda_backend)

if(OPFERRY_GOOGLETEST_SOURCE)
  set(BUILD_GMOCK OFF CACHE BOOL "")
  add_subdirectory("${OPFERRY_GOOGLETEST_SOURCE}" googletest EXCLUDE_FROM_ALL)
else()
  find_package(GTest REQUIRED)
endif()

set(tests "${PROJECT_SOURCE_DIR}/../tests/cuda")

add_library(opferry_nvtx_recorder SHARED "${tests}/nvtx_recorder.cpp")
target_link_libraries(opferry_nvtx_recorder PRIVATE CUDA::toolkit)

file(GLOB test_sources CONFIGURE_DEPENDS "${tests}/runtime/*.cpp" "${tests}/runtime/*.cu")
add_executable(opferry_runtime_tests ${test_sources})
target_include_directories(opferry_runtime_tests PRIVATE selftest/scenarios)
# Nothing here is timed, and this halves the build.
target_compile_options(opferry_runtime_tests PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
target_compile_definitions(opferry_runtime_tests PRIVATE
  NVTX_RECORDER="$<TARGET_FILE:opferry_nvtx_recorder>")
target_link_libraries(opferry_runtime_tests PRIVATE
  opferry_plain_cuda CUDA::cublas CUDA::cublasLt GTest::gtest_main)
add_dependencies(opferry_runtime_tests opferry_nvtx_recorder)

enable_testing()
include(GoogleTest)
gtest_discover_tests(opferry_runtime_tests DISCOVERY_MODE PRE_TEST)
