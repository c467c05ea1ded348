// `opferry_list_bundles TARGET DATA_DIR` reads lines of the form `FILE [CODE]`. For each, it prints
// the files that a port gets if it needs that file of the runtime and has that C++ code.

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <iostream>
#include <string>

#include "lib/bundle/bundle.h"

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  opferry::RuleOptions options;
  options.target = argv[1];
  options.data_dir = argv[2];
  const opferry::RuntimeFiles runtime(opferry::find_target(options), options.data_dir);
  for (std::string line; std::getline(std::cin, line);) {
    const auto [file, code] = llvm::StringRef(line).split(' ');
    opferry::Bundle bundle(runtime);
    bundle.add_file(file.str());
    bundle.add_includes_of(code.str());
    const opferry::FileMap files = bundle.files();
    std::cout << llvm::join(llvm::make_first_range(files), " ") << '\n';
  }
}
