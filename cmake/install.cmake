# The program finds share/ and lib/ beside its own folder, so an installation can be moved.
if(SKBUILD)
  set(bin "${SKBUILD_SCRIPTS_DIR}")
  set(prefix "${SKBUILD_DATA_DIR}")
else()
  set(bin bin)
  set(prefix .)
endif()

set_target_properties(opferry_cli PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/opferry")
install(TARGETS opferry_cli DESTINATION "${bin}")
install(IMPORTED_RUNTIME_ARTIFACTS fmt::fmt yaml-cpp DESTINATION "${prefix}/lib/opferry")
install(DIRECTORY "${OPFERRY_CLANG_RESOURCES}/include/" DESTINATION "${prefix}/share/opferry/clang/include")
# The program has these built in. The copies are for reading, and for editors that check rule files.
install(DIRECTORY rules DESTINATION "${prefix}/share/opferry")
install(DIRECTORY runtime/common runtime/paddle DESTINATION "${prefix}/share/opferry/runtime"
  PATTERN __pycache__ EXCLUDE)

if(NOT SKBUILD)
  include(CMakePackageConfigHelpers)
  set_target_properties(opferry PROPERTIES INSTALL_RPATH "$ORIGIN/opferry")
  install(TARGETS opferry EXPORT opferry DESTINATION lib)
  install(DIRECTORY include/opferry DESTINATION include)
  install(EXPORT opferry NAMESPACE opferry:: FILE opferryConfig.cmake DESTINATION lib/cmake/opferry)
  write_basic_package_version_file(opferryConfigVersion.cmake COMPATIBILITY SameMajorVersion)
  install(FILES "${PROJECT_BINARY_DIR}/opferryConfigVersion.cmake" DESTINATION lib/cmake/opferry)
endif()
