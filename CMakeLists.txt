cmake_minimum_required(VERSION 3.25)
if(NOT CMAKE_CXX_COMPILER)
  find_program(CMAKE_CXX_COMPILER clang++-22)
endif()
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
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")

find_program(CCACHE ccache)
if(CCACHE)
  # With paths relative to the checkout, the copies that pip and pre-commit build hit the cache too.
  set(CMAKE_CXX_COMPILER_LAUNCHER env "CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}" "${CCACHE}")
endif()

include(cmake/clang.cmake)
# lib/parse/argument_hash.cpp, call_chains.cpp and record_reader.cpp each stand in for one of
# Clang's functions.
target_link_options(opferry_clang INTERFACE
  LINKER:--wrap=_ZN5clang13serialization30StableHashForTemplateArgumentsEN4llvm8ArrayRefINS_16TemplateArgumentEEE
  LINKER:--wrap=_ZNK5clang10MemberExpr11getBeginLocEv
  LINKER:--wrap=_ZN4llvm15BitstreamCursor10readRecordEjRNS_15SmallVectorImplImEEPNS_9StringRefE)
find_package(fmt REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(CLI11 REQUIRED)
find_package(Threads REQUIRED)

add_library(opferry_api INTERFACE)
target_include_directories(opferry_api INTERFACE include)

add_library(opferry_warnings INTERFACE)
target_compile_options(opferry_warnings INTERFACE
  -Wall -Wextra -Wshadow -Wno-missing-field-initializers
  -Wno-deprecated-declarations)  # libstdc++ 12 trips this one in std::stable_sort.

include(cmake/layers.cmake)
include(cmake/shipped_files.cmake)

# The stages in their order. A layer can include only its own headers and those that it uses.
opferry_layer(lib/base USES opferry_api opferry_clang yaml-cpp Threads::Threads)
opferry_layer(lib/source USES opferry_base)
opferry_layer(lib/cache USES opferry_base)
opferry_layer(matchers USES opferry_base)
opferry_layer(lib/target USES opferry_source)
opferry_layer(lib/rules USES opferry_target opferry_cache opferry_matchers)
opferry_layer(lib/discover USES opferry_source opferry_cache opferry_matchers)
opferry_layer(lib/parse USES opferry_discover opferry_rules)
opferry_layer(lib/decide USES opferry_parse)
opferry_layer(lib/rewrite USES opferry_decide)
opferry_layer(lib/python USES opferry_discover opferry_rules)
opferry_layer(lib/bundle USES opferry_discover opferry_target)
opferry_layer(lib/verify USES opferry_rewrite opferry_bundle)
opferry_layer(lib/report USES opferry_base)
opferry_layer(lib/merge USES opferry_bundle opferry_report)
opferry_layer(lib/driver USES opferry_verify opferry_python opferry_merge)

set_source_files_properties(lib/base/python.cpp PROPERTIES
  COMPILE_DEFINITIONS OPFERRY_BUILD_PYTHON="${OPFERRY_PYTHON}")
set_source_files_properties(lib/parse/toolchain.cpp PROPERTIES
  COMPILE_DEFINITIONS OPFERRY_CLANG_RESOURCES="${OPFERRY_CLANG_RESOURCES}")
set_source_files_properties(lib/base/version.cpp PROPERTIES
  COMPILE_DEFINITIONS OPFERRY_VERSION="${PROJECT_VERSION}")

# All layers, behind the public headers alone.
list(TRANSFORM OPFERRY_LAYERS REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE library_objects)
list(APPEND library_objects $<TARGET_OBJECTS:opferry_embedded>)
add_library(opferry_static STATIC ${library_objects})
target_link_libraries(opferry_static PUBLIC opferry_api PRIVATE ${OPFERRY_LAYERS})

# The library as other programs link it.
add_library(opferry SHARED ${library_objects})
add_library(opferry::opferry ALIAS opferry)
target_compile_features(opferry INTERFACE cxx_std_20)
target_include_directories(opferry INTERFACE
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" $<INSTALL_INTERFACE:include>)
target_link_libraries(opferry PRIVATE opferry_static)
target_link_options(opferry PRIVATE
  LINKER:--no-undefined "LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map")
set_target_properties(opferry PROPERTIES
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

# The language server takes its protocol from LLVM.
opferry_layer(tools USES opferry_api opferry_clang CLI11::CLI11)
add_executable(opferry_cli)
set_target_properties(opferry_cli PROPERTIES OUTPUT_NAME opferry)
target_link_libraries(opferry_cli PRIVATE opferry_tools opferry_static)

include(cmake/install.cmake)

if(OPFERRY_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests/unit)
  add_subdirectory(tests/fuzz)
  # Not a subdirectory, so that the definitions of single sources hold for it too.
  include(tests/sanitizers/program.cmake)
  add_subdirectory(runtime)
  add_subdirectory(kernels)
endif()
