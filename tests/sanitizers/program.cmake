# The program under AddressSanitizer and UBSan. Only scripts/test builds it.
add_executable(opferry_sanitized EXCLUDE_FROM_ALL ${OPFERRY_SOURCES}
  $<TARGET_OBJECTS:opferry_embedded>)
target_include_directories(opferry_sanitized PRIVATE include .)
set_target_properties(opferry_sanitized PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_compile_options(opferry_sanitized PRIVATE -O0 -gline-tables-only
  -fsanitize=address,undefined -fno-sanitize=vptr -fno-sanitize-recover=all)
target_link_options(opferry_sanitized PRIVATE -fsanitize=address,undefined)
target_link_libraries(opferry_sanitized PRIVATE
  opferry_warnings opferry_clang fmt::fmt yaml-cpp Threads::Threads CLI11::CLI11)
# Unoptimised, most of the build's time would go into parsing these again for each file.
target_precompile_headers(opferry_sanitized PRIVATE
  <algorithm> <chrono> <filesystem> <functional> <map> <set> <stop_token> <fmt/format.h>
  <llvm/ADT/STLExtras.h> <llvm/ADT/StringExtras.h> <llvm/Support/JSON.h>
  <clang/ASTMatchers/ASTMatchFinder.h> <clang/Frontend/CompilerInstance.h>
  <clang/Lex/Preprocessor.h>)
