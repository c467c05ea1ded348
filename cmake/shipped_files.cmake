# What ships with the program: OPFERRY_SHIPPED_FILES, and the target opferry_embedded, which compiles
# them in as embedded_files(). Each target.yaml names its folders, one to a line.
block(PROPAGATE OPFERRY_SHIPPED_FILES)
  set(suffixes .cmake .cpp .cu .cuh .h .py .tsv .yaml)
  list(JOIN suffixes "\",\"" quoted)
  set_source_files_properties(lib/base/shipped_files.cpp PROPERTIES
    COMPILE_DEFINITIONS "OPFERRY_SHIPPED_SUFFIXES=\"${quoted}\"")

  set(folders python lib/parse/prelude targets)
  file(GLOB descriptions CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" targets/*/target.yaml)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${descriptions})
  foreach(description IN LISTS descriptions)
    file(STRINGS "${description}" shared REGEX "^ *- \\.\\./\\.\\./")
    list(TRANSFORM shared REPLACE "^ *- \\.\\./\\.\\./([^ #]+).*" "\\1")
    list(APPEND folders ${shared})
  endforeach()
  list(REMOVE_DUPLICATES folders)

  set(patterns "")
  foreach(folder IN LISTS folders)
    list(TRANSFORM suffixes PREPEND "${folder}/*" OUTPUT_VARIABLE in_folder)
    list(APPEND patterns ${in_folder})
  endforeach()
  file(GLOB_RECURSE OPFERRY_SHIPPED_FILES CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}"
    ${patterns})
endblock()

block()
  set(arrays "")
  set(entries "")
  set(dependencies "")
  foreach(path IN LISTS OPFERRY_SHIPPED_FILES)
    string(MAKE_C_IDENTIFIER "${path}" name)
    # The final 0 lets a file be empty.
    string(APPEND arrays "const char ${name}[] = {\n"
           "#embed \"${PROJECT_SOURCE_DIR}/${path}\" suffix(,)\n0};\n")
    string(APPEND entries "    {\"${path}\", {${name}, sizeof ${name} - 1}},\n")
    list(APPEND dependencies "${PROJECT_SOURCE_DIR}/${path}")
  endforeach()

  set(source "${PROJECT_BINARY_DIR}/embedded_files.cpp")
  file(CONFIGURE OUTPUT "${source}" @ONLY CONTENT [[
#include "lib/base/shipped_files.h"

namespace {
@arrays@
const opferry::EmbeddedFile kFiles[] = {
@entries@};
}  // namespace

std::span<const opferry::EmbeddedFile> opferry::embedded_files() { return kFiles; }
]])
  # A library of its own, so that it can bypass ccache, which does not see through #embed.
  add_library(opferry_embedded OBJECT "${source}")
  target_link_libraries(opferry_embedded PRIVATE opferry_base)
  target_compile_options(opferry_embedded PRIVATE -Wno-c23-extensions -Wno-narrowing)
  set_target_properties(opferry_embedded PROPERTIES
    CXX_COMPILER_LAUNCHER "" EXPORT_COMPILE_COMMANDS OFF)
  set_source_files_properties("${source}" PROPERTIES OBJECT_DEPENDS "${dependencies}")
endblock()
