cmake_minimum_required(VERSION 3.25)
project(opferry VERSION 0.1.0 LANGUAGES C CXX)

if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang" OR CMAKE_CXX_COMPILER_VERSION VERSION_LESS 22)
  message(FATAL_ERROR "opferry is built with Clang 22: configure with -DCMAKE_CXX_COMPILER=clang++-22")
endif()
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
set(OPFERRY_PYTHON "" CACHE FILEPATH "The Python to ask when the active one lacks PyTorch")
option(OPFERRY_BUILD_TESTS "Build the tests" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER "${CCACHE}")
endif()

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
find_library(CLANG_CPP clang-cpp HINTS "${LLVM_LIBRARY_DIR}" NO_DEFAULT_PATH REQUIRED)
find_package(fmt REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(CLI11 REQUIRED)
find_package(Threads REQUIRED)

add_library(opferry_warnings INTERFACE)
target_compile_options(opferry_warnings INTERFACE
  -Wall -Wextra -Wshadow -Wno-missing-designated-field-initializers
  -Wno-deprecated-declarations)  # libstdc++ 12 trips this one in std::stable_sort.

# What it takes to use the library's own headers, as its unit tests do.
add_library(opferry_internals INTERFACE)
target_include_directories(opferry_internals INTERFACE "${PROJECT_SOURCE_DIR}")
target_include_directories(opferry_internals SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(opferry_internals INTERFACE
  opferry_warnings "${CLANG_CPP}" LLVM fmt::fmt yaml-cpp Threads::Threads)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS lib/*.cpp matchers/*.cpp)
add_library(opferry STATIC ${library_sources})
target_include_directories(opferry PUBLIC include)
target_link_libraries(opferry PRIVATE opferry_internals)
set_source_files_properties(lib/support/python.cpp PROPERTIES
  COMPILE_DEFINITIONS OPFERRY_BUILD_PYTHON="${OPFERRY_PYTHON}")
set_source_files_properties(lib/parse/toolchain.cpp PROPERTIES
  COMPILE_DEFINITIONS OPFERRY_LLVM_ROOT="${LLVM_INSTALL_PREFIX}")
include(cmake/embed.cmake)
opferry_embed(opferry rules/*.yaml runtime/*.h runtime/*.cuh runtime/*.py python/*.py
  prelude/*.h)

file(GLOB tool_sources CONFIGURE_DEPENDS tools/*.cpp)
add_executable(opferry_cli ${tool_sources})
set_target_properties(opferry_cli PROPERTIES OUTPUT_NAME opferry)
target_compile_definitions(opferry_cli PRIVATE OPFERRY_VERSION="${PROJECT_VERSION}")
target_include_directories(opferry_cli PRIVATE "${PROJECT_SOURCE_DIR}")
target_link_libraries(opferry_cli PRIVATE opferry opferry_warnings CLI11::CLI11 fmt::fmt)

if(OPFERRY_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests/unit)
  add_subdirectory(tests/fuzz)
  add_subdirectory(runtime)
endif()
