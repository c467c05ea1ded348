# The runtime on its plain-CUDA back end, and its tests. Needs a CUDA toolkit, but no LLVM, Paddle or
# PyTorch: `cmake -S runtime -B build/runtime`. Converted projects use only the headers.
cmake_minimum_required(VERSION 3.25)
project(opferry_runtime LANGUAGES CXX)

option(OPFERRY_BUILD_TESTS "Build the tests" ON)
set(OPFERRY_GOOGLETEST_SOURCE "" CACHE PATH "GoogleTest's sources, where it is not installed")

include(CheckLanguage)
check_language(CUDA)
if(NOT CMAKE_CUDA_COMPILER)
  if(PROJECT_IS_TOP_LEVEL)
    message(FATAL_ERROR "nvcc was not found: put it on PATH, or set CUDACXX")
  endif()
  message(WARNING "nvcc was not found, so the CUDA runtime's tests are not built")
  return()
endif()
if(NOT CMAKE_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES 80-real 90)
endif()
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)

# As in users' builds.
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)

# Shared, as a framework is: the benchmark must pay for calls into it.
add_library(opferry_plain_cuda SHARED
  bare_cuda/opferry/bare/memory.cpp bare_cuda/opferry/target/elements.cu
  plain_cuda/gpu.cpp plain_cuda/tensor.cpp)
target_include_directories(opferry_plain_cuda PUBLIC common bare_cuda plain_cuda)
target_compile_options(opferry_plain_cuda PUBLIC
  $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra>
  $<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr>)
target_link_libraries(opferry_plain_cuda PUBLIC CUDA::cudart ${CMAKE_DL_LIBS})

if(NOT OPFERRY_BUILD_TESTS)
  return()
endif()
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
target_include_directories(opferry_runtime_tests PRIVATE "${tests}/include")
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
