# The kernel library, and the entry points that its tests call. Needs a CUDA toolkit, but no LLVM,
# Paddle or PyTorch: `cmake -S kernels -B build/kernels`.
cmake_minimum_required(VERSION 3.25)
project(opferry_kernels LANGUAGES CXX)

option(OPFERRY_BUILD_TESTS "Build the tests" ON)
set(OPFERRY_KERNELS_ONLY "" CACHE STRING "Build only the sources that match this regular expression")

include(CheckLanguage)
check_language(CUDA)
if(NOT CMAKE_CUDA_COMPILER)
  if(PROJECT_IS_TOP_LEVEL)
    message(FATAL_ERROR "nvcc was not found: put it on PATH, or set CUDACXX")
  endif()
  message(WARNING "nvcc was not found, so the kernels are not built")
  return()
endif()
if(NOT CMAKE_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES 80-real 90)
endif()
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
enable_language(CUDA)
# CMake 3.25.1 stops if it finds no nvToolsExt, which CUDA 13 dropped. Nothing here links to it.
set(CUDA_nvToolsExt_LIBRARY dl CACHE STRING "")
find_package(CUDAToolkit REQUIRED)

# As in users' builds.
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/lib")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/lib")
include_directories(.)
include_directories(SYSTEM ${CUDAToolkit_INCLUDE_DIRS})
add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra>"
  "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr>")

function(find_sources variable)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" ${ARGN})
  if(OPFERRY_KERNELS_ONLY)
    list(FILTER sources INCLUDE REGEX "${OPFERRY_KERNELS_ONLY}")
  endif()
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

find_sources(sources opferry/*.cu opferry/*.cpp)
list(FILTER sources EXCLUDE REGEX "_sm90\\.cu$")
add_library(opferry_kernels STATIC ${sources})
target_include_directories(opferry_kernels INTERFACE .)
target_link_libraries(opferry_kernels PUBLIC CUDA::cudart CUDA::cublasLt ${CMAKE_DL_LIBS})

# NCCL is loaded on first use, so only its header is needed. PyTorch's and Paddle's wheels bring one.
file(GLOB nccl_wheel "${PROJECT_SOURCE_DIR}/../.venv/lib/*/site-packages/nvidia/nccl/include")
find_path(NCCL_INCLUDE_DIR nccl.h HINTS ${CUDAToolkit_INCLUDE_DIRS} ${nccl_wheel} REQUIRED)
target_include_directories(opferry_kernels SYSTEM PRIVATE "${NCCL_INCLUDE_DIR}")

# These use instructions that only Hopper has.
find_sources(hopper_sources opferry/*_sm90.cu)
if(hopper_sources)
  add_library(opferry_kernels_sm90 OBJECT ${hopper_sources})
  set_target_properties(opferry_kernels_sm90 PROPERTIES CUDA_ARCHITECTURES OFF)
  target_compile_options(opferry_kernels_sm90 PRIVATE -gencode=arch=compute_90a,code=sm_90a)
  target_sources(opferry_kernels PRIVATE $<TARGET_OBJECTS:opferry_kernels_sm90>)
endif()

if(OPFERRY_BUILD_TESTS)
  set(tests "${PROJECT_SOURCE_DIR}/../tests/kernels")
  find_sources(entries "${tests}/entries/*.cpp")
  add_library(opferry_kernel_entries MODULE ${entries})
  target_include_directories(opferry_kernel_entries PRIVATE "${tests}/include")
  target_compile_options(opferry_kernel_entries PRIVATE -O0)
  target_link_options(opferry_kernel_entries PRIVATE LINKER:--no-undefined)
  target_link_libraries(opferry_kernel_entries PRIVATE opferry_kernels)
endif()
