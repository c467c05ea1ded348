# What ships with the program: OPFERRY_SHIPPED_FILES, and the target opferry_embedded, which compiles
# them in as embedded_files(). Each target.yaml names its folders, one to a line.
block(PROPAGATE OPFERRY_SHIPPED_FILES)
  set(suffixes .cmake .cpp .css .cu .cuh .h .html .js .py .tsv .yaml)
  list(JOIN suffixes "\",\"" quoted)
  set_source_files_properties(lib/base/shipped_files.cpp PROPERTIES
    COMPILE_DEFINITIONS "OPFERRY_SHIPPED_SUFFIXES=\"${quoted}\"")

  set(folders python lib/parse/prelude lib/report/data targets)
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

# Compiling the Python engine would be a tenth of a first conversion, so its byte code is built in
# too. Another version of Python passes over it.
block(PROPAGATE OPFERRY_BYTE_CODE)
  set(OPFERRY_BYTE_CODE "")
  if(OPFERRY_PYTHON)
    execute_process(COMMAND "${OPFERRY_PYTHON}" -c "import sys; print(sys.implementation.cache_tag)"
      OUTPUT_VARIABLE tag OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
    set(modules ${OPFERRY_SHIPPED_FILES})
    list(FILTER modules INCLUDE REGEX "^python/.*\\.py$")
    list(FILTER modules EXCLUDE REGEX "/compare/")
    list(TRANSFORM modules REPLACE "(.*)/(.*)\\.py" "\\1/__pycache__/\\2.${tag}.pyc"
      OUTPUT_VARIABLE OPFERRY_BYTE_CODE)
    list(TRANSFORM OPFERRY_BYTE_CODE PREPEND "${PROJECT_BINARY_DIR}/" OUTPUT_VARIABLE outputs)
    add_custom_command(OUTPUT ${outputs} DEPENDS ${modules} cmake/byte_code.py VERBATIM
      COMMAND "${OPFERRY_PYTHON}" cmake/byte_code.py "${PROJECT_BINARY_DIR}" ${modules}
      WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" COMMENT "Compiling the Python engine")
  endif()
endblock()

block()
  set(arrays "")
  set(entries "")
  set(dependencies "")
  foreach(path IN LISTS OPFERRY_SHIPPED_FILES OPFERRY_BYTE_CODE)
    set(root "${PROJECT_SOURCE_DIR}")
    if(path MATCHES "\\.pyc$")
      set(root "${PROJECT_BINARY_DIR}")
    endif()
    string(MAKE_C_IDENTIFIER "${path}" name)
    # The final 0 lets a file be empty.
    string(APPEND arrays "const char ${name}[] = {\n"
           "#embed \"${root}/${path}\" suffix(,)\n0};\n")
    string(APPEND entries "    {\"${path}\", {${name}, sizeof ${name} - 1}},\n")
    list(APPEND dependencies "${root}/${path}")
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
