# The parser is compiled again here, since libFuzzer needs it instrumented.
add_executable(opferry_template_fuzzer template_fuzzer.cpp
  "${PROJECT_SOURCE_DIR}/lib/rules/template.cpp")
target_compile_options(opferry_template_fuzzer PRIVATE -O1 -fsanitize=fuzzer,address,undefined
  -fno-sanitize=vptr -fno-sanitize-recover=all)
target_link_options(opferry_template_fuzzer PRIVATE -fsanitize=fuzzer,address,undefined)
target_include_directories(opferry_template_fuzzer PRIVATE "${PROJECT_SOURCE_DIR}")
target_link_libraries(opferry_template_fuzzer PRIVATE opferry_static opferry_clang)

add_test(NAME TemplateFuzzer.SeededRun
  COMMAND opferry_template_fuzzer -seed=1 -runs=100000 -max_len=96 -detect_leaks=0)
