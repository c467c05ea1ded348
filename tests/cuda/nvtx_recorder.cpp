// A profiler in miniature. NVTX loads it through NVTX_INJECTION64_PATH, as it does Nsight, and it
// appends a line for each call to the file that NVTX_RECORDER_LOG names.
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

#include <cstdlib>
#include <fstream>
#include <string>

namespace {

int record(const std::string& line) {
  if (const char* log = std::getenv("NVTX_RECORDER_LOG"))
    std::ofstream(log, std::ios::app) << line << '\n';
  return 0;
}

int push(const char* label) { return record(std::string("push ") + label); }
int pop() { return record("pop"); }
void mark(const char* label) { record(std::string("mark ") + label); }

}  // namespace

extern "C" int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t export_table) {
  const auto* callbacks =
      static_cast<const NvtxExportTableCallbacks*>(export_table(NVTX_ETID_CALLBACKS));
  NvtxFunctionTable table = nullptr;
  unsigned size = 0;
  if (callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE, &table, &size) == 0) return 0;
  *table[NVTX_CBID_CORE_RangePushA] = reinterpret_cast<NvtxFunctionPointer>(push);
  *table[NVTX_CBID_CORE_RangePop] = reinterpret_cast<NvtxFunctionPointer>(pop);
  *table[NVTX_CBID_CORE_MarkA] = reinterpret_cast<NvtxFunctionPointer>(mark);
  return 1;
}
