"""Converted ranges, and NVTX 2 calls, as a profiler receives them. This needs no GPU."""

from pathlib import Path

from support import convert, cuda_home, run

SOURCE = """\
#include <ATen/record_function.h>
#include <nvToolsExt.h>

#include <stdexcept>
#include <string>

static void layer(int number) {
  RECORD_FUNCTION("layer " + std::to_string(number), std::vector<c10::IValue>({number}));
  nvtxMarkA("half way");
  if (number == 2) throw std::runtime_error("stop");
}

int main() {
  RECORD_USER_SCOPE("model {}");
  nvtxRangePushA("forward");
  try {
    layer(1);
    layer(2);
  } catch (const std::exception&) {
    nvtxMarkA("caught");
  }
  nvtxRangePop();
}
"""
RECEIVED = """\
push model {}
push forward
push layer 1
mark half way
pop
push layer 2
mark half way
pop
mark caught
pop
pop
"""


def test_a_profiler_receives_converted_and_direct_ranges(tmp_path: Path) -> None:
    (tmp_path / "source").mkdir()
    (tmp_path / "source/model.cpp").write_text(SOURCE)
    conversion = convert(tmp_path / "source", tmp_path / "converted")

    compiler = ["g++", "-std=c++17", f"-I{cuda_home() / 'include'}"]
    recorder, program, log = (tmp_path / name for name in ("recorder.so", "model", "log"))
    run(
        [
            *compiler,
            "-shared",
            "-fPIC",
            Path(__file__).with_name("nvtx_recorder.cpp"),
            "-o",
            recorder,
        ]
    )
    run(
        [
            *compiler,
            f"-I{conversion.runtime}",
            conversion.output / "model.cpp",
            "-o",
            program,
            "-ldl",
        ]
    )
    run([program], env={"NVTX_INJECTION64_PATH": str(recorder), "NVTX_RECORDER_LOG": str(log)})
    assert log.read_text() == RECEIVED
