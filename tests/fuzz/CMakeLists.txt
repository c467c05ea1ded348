# add_fuzzer(NAME SOURCE...) builds NAME.cpp. The readers under test are compiled again, since
# libFuzzer needs them instrumented.
function(add_fuzzer name)
  list(TRANSFORM ARGN PREPEND "${PROJECT_SOURCE_DIR}/")
  add_executable(opferry_${name} ${name}.cpp ${ARGN})
  target_include_directories(opferry_${name} PRIVATE "${PROJECT_SOURCE_DIR}")
  target_compile_options(opferry_${name} PRIVATE -O1 -fsanitize=fuzzer,address,undefined
    -fno-sanitize=vptr -fno-sanitize-recover=all)
  target_link_options(opferry_${name} PRIVATE -fsanitize=fuzzer,address,undefined)
  target_link_libraries(opferry_${name} PRIVATE opferry_static opferry_clang)
endfunction()

add_fuzzer(template_fuzzer lib/rules/template.cpp)
add_test(NAME TemplateFuzzer.SeededRun
  COMMAND opferry_template_fuzzer -seed=1 -runs=100000 -max_len=96 -detect_leaks=0)

add_fuzzer(yaml_fuzzer lib/base/yaml.cpp lib/driver/settings.cpp lib/rules/rule_file.cpp)
file(GLOB seeds CONFIGURE_DEPENDS seeds/*.yaml)
list(JOIN seeds "," seeds)
add_test(NAME YamlFuzzer.SeededRun
  COMMAND opferry_yaml_fuzzer -seed=1 -runs=8000 -max_len=512 -detect_leaks=0 -rss_limit_mb=1024
    "-seed_inputs=${seeds}")
