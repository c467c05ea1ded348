find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(opferry_unit_tests ${sources})
target_include_directories(opferry_unit_tests PRIVATE "${PROJECT_SOURCE_DIR}")
target_compile_options(opferry_unit_tests PRIVATE -O0)
target_compile_definitions(opferry_unit_tests PRIVATE
  OPFERRY_TEST_CACHE="${PROJECT_BINARY_DIR}/test-cache")
target_link_libraries(opferry_unit_tests PRIVATE
  opferry_static opferry_clang opferry_warnings GTest::gmock GTest::gtest_main)
add_dependencies(opferry_unit_tests opferry_cli)  # The library starts it as its worker.
gtest_discover_tests(opferry_unit_tests DISCOVERY_MODE PRE_TEST)

# tests/layout/test_bundles.py asks it for a thousand bundles, which is too many conversions.
add_executable(opferry_list_bundles programs/list_bundles.cpp)
target_include_directories(opferry_list_bundles PRIVATE "${PROJECT_SOURCE_DIR}")
target_link_libraries(opferry_list_bundles PRIVATE opferry_static opferry_clang opferry_warnings)
