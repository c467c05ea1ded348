"""What is said about each use, and that nothing is passed over in silence."""

import contextlib
import os
import pty
import subprocess

from support import convert, run_opferry
from support.program import program, shared_cache
from support.samples import INCLUDE, SOURCE, snapshot

REFUSED = (
    INCLUDE
    + """#define SPECTRUM(t) \\
  at::_dim_arange(      \\
      t, 0)
#define ASK(o, question) o question
#define KIND(name) at::DeviceType::name
void g(at::Tensor x) {
  at::_dim_arange(x.t(), 0);
  SPECTRUM(x);
  ASK(x, .size)(0);
  KIND(CPU);
  auto q = at::ScalarType::QInt8;
  int n = (int)x.scalar_type();
#pragma omp parallel for if (x.size(0) > 9)
  for (n = 0; n < 2; ++n) {}
}
"""
)


def places(result, status):
    return [(f["line"], f["code"]) for f in result.findings(status)]


def test_unsupported_uses_are_left_marked_and_reported(converted, tmp_path):
    result = converted({"a.cpp": REFUSED}, status=1)
    assert places(result, "unsupported") == [
        (3, "no-rule"),
        (6, "split-by-macro"),
        (8, "no-rule"),
        (10, "split-by-macro"),
        (12, "unsupported-api"),
        (13, "unsupported-api"),
    ]
    assert places(result, "unanalysed") == [(14, "unresolved-name")]
    summary = result.summary
    assert summary["uses"] == summary["converted"] + summary["caveat"] + 6

    assert (
        "a.cpp:8:3: error: unsupported 'at::_dim_arange': no rule covers it [no-rule]\n"
        "    8 |   at::_dim_arange(x.t(), 0);\n"
        "      |   ^\n"
        "      = hint: "
    ) in result.stdout
    assert "      2  at::_dim_arange\n         no rule covers it\n" in result.stdout
    in_full = converted({"a.cpp": REFUSED}, "--all", status=1).stdout
    assert "Unsupported APIs:\n      2  at::_dim_arange\n" in in_full

    text = (result.output / "a.cpp").read_text()
    assert text.count("/* opferry: unsupported ") == 6
    assert "*/ at::_dim_arange(opferry::t(x), 0);" in text
    assert "*/ at::ScalarType::QInt8;" in text

    again = convert(result.output, tmp_path / "again", status=1)
    assert snapshot(again.output) == snapshot(result.output)
    assert again.summary["unsupported"] == 6


def test_the_json_report_is_valid_whatever_the_bytes(converted):
    result = converted(
        {os.fsdecode(b"\xd0\xce.cpp"): SOURCE.encode() + b'#include "\xd0\xce\\.h"\n'}, status=1
    )
    assert result.report["schema"] == 1
    assert set(result.summary) == {"uses", "converted", "caveat", "unsupported", "unanalysed"}
    for finding in result.findings():
        assert set(finding) >= {"file", "line", "column", "api", "status", "code", "message"}
    assert "\ufffd" in result.findings("unanalysed")[0]["file"]


def test_a_progress_bar_appears_only_on_a_terminal(project):
    source = project({"a.cpp": SOURCE})
    assert "1/1" not in run_opferry("convert", source, "--diff").stderr

    reader, writer = pty.openpty()
    environment = {**os.environ, **shared_cache(), "TERM": "xterm"}
    subprocess.run(
        [program(), "convert", source, "--diff"],
        stdout=subprocess.DEVNULL,
        stderr=writer,
        env=environment,
        check=True,
    )
    os.close(writer)
    shown = ""
    with contextlib.suppress(OSError):  # That is how a terminal ends.
        while chunk := os.read(reader, 65536):
            shown += chunk.decode()
    os.close(reader)
    assert "parsing C++ [####################] 1/1 a.cpp\r\x1b[K" in shown
    assert "\r\x1b[K3 uses" in shown
