# opferry_layer(FOLDER USES TARGET...) builds FOLDER as the target opferry_NAME, and adds that to
# OPFERRY_LAYERS and its sources to OPFERRY_SOURCES.
#
# Includes are spelled from the checkout's root, but that is on no include path. Each layer has a
# root of its own that holds only a link to its folder, so an include of a later layer is not found.
function(opferry_layer folder)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" USES)
  cmake_path(GET folder FILENAME name)
  cmake_path(GET folder PARENT_PATH parent)
  set(root "${PROJECT_BINARY_DIR}/layers/${name}")
  file(MAKE_DIRECTORY "${root}/${parent}")
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${folder}" "${root}/${folder}" SYMBOLIC)

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${folder}/*.cpp")
  add_library(opferry_${name} OBJECT ${sources})
  target_include_directories(opferry_${name} PUBLIC "${root}")
  target_link_libraries(opferry_${name} PUBLIC ${layer_USES} fmt::fmt PRIVATE opferry_warnings)
  set(OPFERRY_LAYERS ${OPFERRY_LAYERS} opferry_${name} PARENT_SCOPE)
  set(OPFERRY_SOURCES ${OPFERRY_SOURCES} ${sources} PARENT_SCOPE)
endfunction()
