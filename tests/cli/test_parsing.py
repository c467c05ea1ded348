"""Files that do not parse, limits, flags and the header cache."""

import json

from support import convert, run_opferry
from support.paths import package_root
from support.samples import CONVERTED, INCLUDE, SOURCE


def problems(result):
    return [(f["file"], f["line"], f["code"]) for f in result.findings("unanalysed")]


def test_a_broken_checkout_converts_what_resolves(converted):
    text = (
        '#include "cutlass/absent.h"\n'
        + SOURCE
        + "void g(Undeclared u, torch::Tensor y) {\n  y.size(HEAD_SIZE);\n  y.dim();\n}\n"
    )
    result = converted({"a folder/a.cu": text}, status=1)
    assert problems(result) == [("a folder/a.cu", 1, "missing-header")]
    output = (result.output / "a folder/a.cu").read_text()
    assert CONVERTED in output
    assert "paddle::Tensor y" in output
    assert "opferry::dim(y)" in output


def test_removed_apis_and_the_dialect_of_nvcc_parse(converted):
    text = """#include <torch/extension.h>
#include <THC/THC.h>
template <class T> __global__ void k(T*) { extern __shared__ float tile[4][4]; }
template <class T> struct A { template <int N> static int get() { return N; } };
template <class T> int dependent(T t) { return t.template get<2>(); }
void f(at::Tensor x) {
  AT_CHECK(x.type().is_cuda(), "m");
  AT_DISPATCH_FLOATING_TYPES(x.type(), "f", [&] {
    k<scalar_t><< <min(x.size(0), 8L), 32>> >(x.data<scalar_t>());
  });
  k<int><<<1, {2, 4}>>>(nullptr);
  THCudaCheck(cudaGetLastError());
}
"""
    result = converted({"a.cu": text}, "--verify")
    launch = "<< <min(opferry::size(x, 0), 8L), 32, 0, opferry::current_stream()>> >"
    assert launch in (result.output / "a.cu").read_text()
    assert "<<<1, {2, 4}, 0, opferry::current_stream()>>>" in (result.output / "a.cu").read_text()


def test_a_crash_or_a_hang_costs_one_file(converted):
    doubling = "".join(
        f"#if A{n - 1} + A{n - 1}\n#endif\n#define A{n} A{n - 1} + A{n - 1}\n" for n in range(1, 50)
    )
    files = {
        "crash.cpp": SOURCE + "#pragma clang __debug crash\n",
        "hang.cpp": SOURCE + "#define A0 1\n" + doubling,
        "good.cpp": SOURCE,
    }
    result = converted(files, "--timeout", "3", status=1)
    assert problems(result) == [("crash.cpp", 1, "crash"), ("hang.cpp", 1, "timeout")]
    assert (result.output / "good.cpp").read_text() == CONVERTED


def test_the_configurations_of_a_file_share_its_time(converted):
    branches = "".join(
        f"#ifdef CHOICE_{n}\nlong g(at::Tensor x) {{ return x.size({n}); }}\n#endif\n"
        for n in range(3000)
    )
    result = converted({"many.cpp": SOURCE + branches, "good.cpp": SOURCE}, "--timeout=2", status=1)
    assert problems(result) == [("many.cpp", 1, "timeout")]
    assert (result.output / "good.cpp").read_text() == CONVERTED


def test_formatting_is_under_the_time_limit(converted):
    statement = "  total += " + "g(1, " * 40 + "x.size(0)" + ", 2)" * 40 + ";\n"
    slow = f"long g(...);\nvoid h(at::Tensor x, long& total) {{\n{statement * 400}}}\n"
    files = {".clang-format": "ColumnLimit: 60\n", "slow.cpp": SOURCE + slow, "good.cpp": SOURCE}
    result = converted(files, "--timeout=2", status=1)
    [problem] = result.findings("unanalysed")
    assert (problem["file"], problem["code"]) == ("slow.cpp", "timeout")
    assert "converted but not formatted" in problem["message"]
    assert (result.output / "slow.cpp").read_text().count("opferry::size(x, 0)") == 401


def test_files_past_a_limit_are_refused_and_copied(converted):
    files = {
        "big.cpp": (SOURCE + "//" + "x" * (16 << 20)).encode(),
        "deep.cpp": (SOURCE + "int i = " + "(" * 1001 + "1" + ")" * 1001 + ";").encode(),
        "utf16.cpp": SOURCE.encode("utf-16"),
    }
    files["chain.cpp"] = (SOURCE + "#if A\n" + "#elif B\n" * 1000 + "#endif\n").encode()
    files["many.cpp"] = (SOURCE + "#if A\n#endif\n" * 30001).encode()
    cycle = {"cycle.cpp": INCLUDE + '#include "cycle.h"\n', "cycle.h": '#include "cycle.h"\n' * 2}
    result = converted({**files, **cycle}, status=1)
    assert problems(result) == [
        ("big.cpp", 1, "limit"),
        ("chain.cpp", 1, "limit"),
        ("cycle.h", 1, "limit"),
        ("deep.cpp", 1, "limit"),
        ("many.cpp", 1, "limit"),
        ("utf16.cpp", 1, "encoding"),
    ]
    assert {name: (result.output / name).read_bytes() for name in files} == files


def test_without_a_cuda_toolkit_cpp_still_converts(converted, tmp_path):
    result = converted(
        {"a.cpp": SOURCE, "b.cu": SOURCE}, status=1, env={"CUDA_HOME": str(tmp_path)}
    )
    assert problems(result) == [("b.cu", 1, "no-cuda")]
    assert "install the CUDA toolkit" in result.stdout
    assert (result.output / "a.cpp").read_text() == CONVERTED


def test_a_file_may_mix_the_two_frameworks(converted):
    mine = (
        '#include "paddle/extension.h"\nlong p(paddle::Tensor t) { return t.size() + t.numel(); }\n'
    )
    assert (converted({"a.cpp": mine + SOURCE}).output / "a.cpp").read_text() == mine + CONVERTED


def test_a_template_that_nothing_instantiates_serves_tensors_too(converted):
    result = converted(
        {"rows.h": "template <class T> long rows(const T& t) { return t.size(0); }\n"}
    )
    assert (
        "OPFERRY_IF_TENSOR(t, opferry::size(opferry_self, 0), opferry_self.size(0))"
        in (result.output / "rows.h").read_text()
    )


def test_names_that_only_the_shared_header_declares_do_not_clash(converted):
    result = converted({"a.cpp": SOURCE + "struct py {};\nstruct PyTypeObject { py p; };\n"})
    assert (result.output / "a.cpp").read_text().startswith(CONVERTED)


def test_layers_are_known_to_a_project_that_names_them(converted):
    text = SOURCE + "using namespace torch\n  ::nn;\nlong g(Linear l) { return l->bias.dim(); }\n"
    result = converted({"a.cpp": text}, status=1)
    assert problems(result) == []
    assert "torch::nn::Linear" in {each["api"] for each in result.findings("unsupported")}


def test_layers_are_known_if_only_another_library_names_them(converted, tmp_path_factory):
    library = tmp_path_factory.mktemp("library")
    (library / "models.h").write_text(
        "#include <torch/torch.h>\nusing namespace torch::nn;\n"
        "template <class T> T& get();\nusing Bias = decltype(get<Linear>()->bias);\n"
    )
    text = SOURCE + "#include <models.h>\nlong g(Bias bias) { return bias.dim(); }\n"
    result = converted({"a.cpp": text}, "--", f"-isystem{library}", status=1)
    assert problems(result) == [("a.cpp", 3, "outside-project")]
    assert "opferry::dim(bias)" in (result.output / "a.cpp").read_text()


def test_torch_cuda_leads_to_the_names_of_at_cuda(converted):
    source = "#include <c10/cuda/CUDAStream.h>\n#include <torch/types.h>\n"
    source += "torch::cuda::CUDAStream now() { return torch::cuda::getCurrentCUDAStream(); }\n"
    text = (converted({"a.cpp": source}).output / "a.cpp").read_text()
    assert "opferry::Stream now() { return opferry::current_stream(); }" in text


def test_flags_come_from_a_database_or_the_command_line(project, tmp_path):
    outside = project({"settings.h": "#define AXIS (FIRST + 1)\n", "torchy.h": INCLUDE}, "out side")
    source = project({"a.cpp": '#include "settings.h"\n' + SOURCE.replace("(0)", "(AXIS)")})
    command = [
        "nvcc",
        "-gencode",
        "arch=compute_80,code=sm_80",
        "-std=c++14",
        "-I",
        "out side",
        "-DFIRST=0",
    ]
    command += [f"-I{package_root('torch') / 'include'}", "-c", "in/a.cpp"]
    entry = {"directory": str(tmp_path), "file": "in/a.cpp", "arguments": command}
    database = project({"compile_commands.json": json.dumps([entry])}, "build")

    convert(source, tmp_path / "neither", status=1)
    for name, options in {
        "db": ["-p", database],
        "flags": ["--", f"-I{outside}", "-D", "FIRST=0"],
    }.items():
        assert (
            "opferry::size(x, AXIS)"
            in (convert(source, tmp_path / name, *options).output / "a.cpp").read_text()
        )

    (source / "a.cpp").write_text('#include "torchy.h"\n' + SOURCE)
    assert problems(convert(source, tmp_path / "db", "-p", database, status=1)) == [
        ("a.cpp", 1, "outside-project")
    ]


def test_code_for_cpp17_may_define_lerp(converted):
    text = "#include <math.h>\ninline float lerp(float a, float, float) { return a; }\n"
    assert (converted({"a.cpp": SOURCE + text}).output / "a.cpp").read_text() == CONVERTED + text


def test_a_header_given_alone_is_read_through_its_includer(project):
    root = project(
        {
            "setup.py": "",
            "src/a.cpp": INCLUDE + 'struct Pair { at::Tensor x; };\n#include "all.h"\n',
            "src/all.h": '#include "impl.h"\n',
            "src/impl.h": "inline long rows(Pair p) { return p.x.size(0); }\n",
        }
    )
    before = (root / "src/a.cpp").read_text()
    run_opferry("convert", root / "src/impl.h", "--in-place")
    assert "return opferry::size(p.x, 0);" in (root / "src/impl.h").read_text()
    assert (root / "src/a.cpp").read_text() == before


def test_a_branch_for_another_vendor_is_one_region_and_can_be_ruled_out(project, tmp_path):
    branch = "#ifdef VENDOR\nvoid g(at::Tensor x) {\n  vendor::a(x);\n  vendor::b(x);\n}\n#endif\n"
    source = project({"a.cpp": SOURCE + branch})
    assert problems(convert(source, tmp_path / "out", status=1)) == [("a.cpp", 5, "parse-error")]
    output = convert(source, tmp_path / "out", "--", "-UVENDOR").output
    assert (output / "a.cpp").read_text() == CONVERTED + branch


def test_device_code_is_read_as_nvcc_compiles_it(converted):
    text = """#ifdef __NVCC__
#define BOTH __host__ __device__
#else
#define BOTH
#endif
BOTH int everywhere();
#ifdef __CUDA_ARCH__
__device__ int only_there();
#endif
__global__ void k() { everywhere() + only_there(); }
void g() {
#ifdef USE_ROCM
  hipStreamSynchronize(at::cuda::getCurrentCUDAStream());
#endif
}
"""
    output = converted({"a.cu": SOURCE + text}).output
    assert "hipStreamSynchronize(opferry::current_stream())" in (output / "a.cu").read_text()
