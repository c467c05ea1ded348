# The runtime's shared layers, and their tests. Needs a CUDA toolkit, but no LLVM and no framework:
# `cmake -S runtime -B build/runtime`. Converted projects use only the sources.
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
# CMake 3.25.1 stops if it finds no nvToolsExt, which CUDA 13 dropped. Nothing here links to it.
set(CUDA_nvToolsExt_LIBRARY dl CACHE STRING "")
find_package(CUDAToolkit REQUIRED)

# As in users' builds.
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)

# runtime_layer(FOLDER USES TARGET...) is the target opferry_runtime_FOLDER. All its files are also
# compiled against the seam's declarations, so they build only if they need no more than they use.
function(runtime_layer folder)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" USES)
  set(name opferry_runtime_${folder})
  add_library(${name} INTERFACE)
  target_include_directories(${name} INTERFACE ${folder})
  target_link_libraries(${name} INTERFACE ${layer_USES})

  file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${folder}/*.h ${folder}/*.cuh)
  list(TRANSFORM headers REPLACE ".+" "#include \"\\0\"\n")
  string(JOIN "" text ${headers})
  file(CONFIGURE OUTPUT all_of_${folder}.cu CONTENT "${text}")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(${name}_on_seam OBJECT "${PROJECT_BINARY_DIR}/all_of_${folder}.cu" ${sources})
  target_link_libraries(${name}_on_seam PRIVATE ${name} opferry_runtime_seam)
  # Only errors matter here. The tests build the same code with warnings.
  target_compile_options(${name}_on_seam PRIVATE -w $<$<COMPILE_LANGUAGE:CXX>:-O0>)
  set_target_properties(${name}_on_seam PROPERTIES CUDA_ARCHITECTURES 80-virtual)
endfunction()

add_library(opferry_runtime_seam INTERFACE)
target_include_directories(opferry_runtime_seam INTERFACE seam)

add_library(opferry_runtime_toolkit INTERFACE)
target_compile_options(opferry_runtime_toolkit INTERFACE
  $<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr>)
target_link_libraries(opferry_runtime_toolkit INTERFACE CUDA::cudart ${CMAKE_DL_LIBS})

add_library(opferry_runtime_kernels INTERFACE)
target_include_directories(opferry_runtime_kernels INTERFACE ../kernels)
target_compile_definitions(opferry_runtime_kernels INTERFACE OPFERRY_WITH_KERNELS)

runtime_layer(core USES opferry_runtime_toolkit)
runtime_layer(element_kernels USES opferry_runtime_core)
runtime_layer(cuda_backend USES opferry_runtime_element_kernels)
runtime_layer(kernel_ops USES opferry_runtime_core opferry_runtime_kernels)

if(OPFERRY_BUILD_TESTS)
  include(../tests/plain_cuda/tests.cmake)
endif()
