# opferry_embed(TARGET GLOB...) compiles the matching files into TARGET, as embedded_files().
function(opferry_embed target)
  file(GLOB_RECURSE paths CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" ${ARGN})
  set(arrays "")
  set(entries "")
  set(dependencies "")
  foreach(path IN LISTS paths)
    string(MAKE_C_IDENTIFIER "${path}" name)
    # The final 0 lets a file be empty.
    string(APPEND arrays "const char ${name}[] = {\n"
           "#embed \"${PROJECT_SOURCE_DIR}/${path}\" suffix(,)\n0};\n")
    string(APPEND entries "    {\"${path}\", {${name}, sizeof ${name} - 1}},\n")
    list(APPEND dependencies "${PROJECT_SOURCE_DIR}/${path}")
  endforeach()

  set(source "${PROJECT_BINARY_DIR}/embedded_files.cpp")
  file(CONFIGURE OUTPUT "${source}" @ONLY CONTENT [[
#include "lib/support/bundle.h"

namespace {
@arrays@
const opferry::EmbeddedFile kFiles[] = {
@entries@};
}  // namespace

std::span<const opferry::EmbeddedFile> opferry::embedded_files() { return kFiles; }
]])
  # A library of its own, so that it can bypass ccache, which does not see through #embed.
  add_library(${target}_embedded OBJECT "${source}")
  target_include_directories(${target}_embedded PRIVATE "${PROJECT_SOURCE_DIR}")
  target_compile_options(${target}_embedded PRIVATE -Wno-c23-extensions -Wno-narrowing)
  set_target_properties(${target}_embedded PROPERTIES
    CXX_COMPILER_LAUNCHER "" EXPORT_COMPILE_COMMANDS OFF)
  set_source_files_properties("${source}" PROPERTIES OBJECT_DEPENDS "${dependencies}")
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:${target}_embedded>)
endfunction()
