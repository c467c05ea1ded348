# opferry_clang: the parts of Clang and LLVM that opferry uses. They are linked statically, which
# starts faster and leaves the program and the library with no LLVM to find at run time.
find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
set(OPFERRY_CLANG_RESOURCES "${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}")

# ClangConfig.cmake would demand every one of Clang's programs too.
set(archives "")
foreach(part Tooling Format ToolingInclusions ToolingCore Rewrite Frontend Driver Options Parse
    Serialization Sema APINotes Edit AnalysisLifetimeSafety Analysis ASTMatchers AST Lex Basic
    Support)
  find_library(CLANG_${part} libclang${part}.a HINTS "${LLVM_LIBRARY_DIR}" NO_DEFAULT_PATH REQUIRED)
  list(APPEND archives "${CLANG_${part}}")
endforeach()

add_library(opferry_clang INTERFACE)
target_include_directories(opferry_clang SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(opferry_clang INTERFACE ${archives}
  LLVMFrontendOpenMP LLVMFrontendHLSL LLVMFrontendDriver LLVMOption LLVMPlugins LLVMProfileData
  LLVMWindowsDriver LLVMSupportLSP LLVMSupport)
target_link_options(opferry_clang INTERFACE -fuse-ld=lld LINKER:--gc-sections LINKER:--as-needed)
