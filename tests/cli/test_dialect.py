"""Code that g++ or nvcc accepts, in the forms and under the names that projects give it."""

import pytest

from support.samples import CONVERTED, INCLUDE, SOURCE


def text_of(result, name):
    return (result.output / name).read_text()


def test_what_nvcc_accepts_and_clang_does_not(converted):
    text = """template <bool B> long pick(at::Tensor x);
template <bool B> static long pick(at::Tensor x) { return x.size(B); }
template long pick<true>(at::Tensor x);
template <int N> struct Box {
  template <int M> static __device__ float get(float a, int) { return a + N + M; }
  template <int M> __device__ float plus(float a) const { return a + M; }
};
#define GET(a) Box<N>::get<1>(a, 0)
template <int N> __global__ void kernel(at::Half* out, Box<N> box) {
  float sum = Box<N>::get<0>(static_cast<at::Half>(*out), 0);
  sum += GET(sum);
  *out = box.plus<1>(sum);
}
template <class T> __device__ constexpr T twice(T n) { return 2 * n; }
#if __CUDACC_VER_MAJOR__ >= 11
void launch(at::Tensor x) { kernel<0><<<twice(x.size(0)), 1>>>(x.data_ptr<at::Half>(), {}); }
#endif
void (*pointer)(at::Tensor) = launch;
"""
    output = text_of(converted({"a.cu": SOURCE + text}, "--verify"), "a.cu")
    assert "static long pick(paddle::Tensor x) { return opferry::size(x, B); }" in output
    assert "Box<N>::get<0>(static_cast<opferry::Half>(*out), 0);" in output
    assert "<<<twice(opferry::size(x, 0)), 1, 0, opferry::current_stream()>>>" in output


def test_a_macro_that_says_device_only_on_the_device_pass(converted):
    header = """#ifdef __CUDA_ARCH__
#define ANYWHERE __host__ __device__
#else
#define ANYWHERE
#endif
#define SMALL ANYWHERE inline
ANYWHERE float half_of(float a);
ANYWHERE float half_of(float a) { return a / 2; }
SMALL double half_of(double a) { return a / 2; }
"""
    text = """#include "maths.h"
__global__ void kernel(at::Half* out) { *out = half_of(1.0F) + half_of(1.0); }
float on_host(at::Tensor x) { return half_of(x.item<float>()); }
"""
    result = converted({"a.cu": SOURCE + text, "maths.h": header})
    assert "half_of(opferry::item<float>(x))" in text_of(result, "a.cu")
    assert text_of(result, "maths.h") == header


def test_a_branch_may_start_with_another(converted):
    text = """#ifdef OUTER
#ifdef FIRST
long g(at::Tensor x) { return x.size(1); }
#elifdef SECOND
long g(at::Tensor x) { return x.size(2); }
#endif
#endif
"""
    output = text_of(converted({"a.cpp": SOURCE + text}), "a.cpp")
    assert "opferry::size(x, 1)" in output
    assert "opferry::size(x, 2)" in output


def test_every_cpp_suffix_converts(converted):
    names = ["A.CPP", "b.CU", "c.cp", "d.HPP", "e.h++", "f.tcc", "g.Cxx", "torchy.c"]
    plain_c = "int at; void f(void) { int class = 0; }\n"
    result = converted({**dict.fromkeys(names, SOURCE), "plain.c": plain_c})
    assert {name: text_of(result, name) for name in names} == dict.fromkeys(names, CONVERTED)
    assert text_of(result, "plain.c") == plain_c


def test_headers_named_by_has_include_and_by_macros_convert(converted):
    files = {
        "names.h": "#define FRAMEWORK <ATen/ATen.h>\n",
        "a.cpp": """#include "names.h"
#if defined(__has_include) && __has_include( <ATen/ATen.h> )
#include FRAMEWORK
long f(at::Tensor x) { return x.size(0); }
#else
#error the port would lose this file
#endif
""",
    }
    result = converted(files, "--verify")
    assert text_of(result, "names.h") == '#define FRAMEWORK "opferry/tensor.h"\n'
    assert '__has_include( "opferry/tensor.h" )' in text_of(result, "a.cpp")


def test_a_header_whose_name_is_put_together_is_reported(converted):
    text = "#define TEXT(x) #x\n#include TEXT(ATen/ATen.h)\n" + SOURCE.removeprefix(INCLUDE)
    [problem] = converted({"a.cpp": text}, status=1).findings("unanalysed")
    assert problem["line"] == 2
    assert "ATen/ATen.h" in problem["message"]


@pytest.mark.parametrize(("encoding", "character"), [("gbk", "乗"), ("shift_jis", "能")])
def test_a_comment_whose_last_byte_is_a_backslash(converted, encoding, character):
    text = f"{SOURCE}long g(at::Tensor x) {{  // {character}\n  x.size(1);\n  return 0;\n}}\n"
    result = converted({"old.cpp": text.encode(encoding), "utf8.cpp": text}, status=1)
    [problem] = result.findings("unanalysed")
    assert (problem["file"], problem["line"], problem["code"]) == ("old.cpp", 4, "encoding")


def test_a_macro_body_is_not_edited_for_some_of_its_callers(converted):
    text = """#define MORE(o, m) (o.m() + 1)
long g(at::Tensor x, std::vector<int> v) { return MORE(x, dim) + MORE(v, front); }
"""
    result = converted({"a.cpp": SOURCE + text}, status=1)
    assert [(f["line"], f["code"]) for f in result.findings("unsupported")] == [(3, "conflict")]


def test_a_macro_with_two_definitions_keeps_both(converted):
    text = """void check(at::Tensor);
#ifdef CHECKED
#define CALL(t, m) (check(t), t.m())
#else
#define CALL(t, m) t.m()
#endif
#define MAKE(f, ...) at::f(__VA_ARGS__)
long g(at::Tensor x) { return CALL(MAKE(zeros_like, x), dim); }
"""
    output = text_of(converted({"a.cpp": SOURCE + text}), "a.cpp")
    assert "(check(t), opferry::m(t))" in output
    assert "#define CALL(t, m) opferry::m(t)" in output
    assert "#define MAKE(f, ...) opferry::f(__VA_ARGS__)" in output
    assert "CALL(MAKE(zeros_like, x), dim)" in output


@pytest.mark.parametrize("flag", ["-DNEW", "-DOLD"])
def test_a_macro_goes_on_choosing_the_name_of_a_member(converted, flag):
    choice = "#ifdef NEW\n#define DATA_PTR data_ptr\n#else\n#define DATA_PTR data\n#endif\n"
    text = f"{choice}float* g(at::Tensor x) {{ return x.DATA_PTR<float>(); }}\n"
    output = text_of(converted({"a.cpp": SOURCE + text}, "--", flag), "a.cpp")
    assert choice in output
    assert "return opferry::by_name::DATA_PTR<float>(x);" in output


def test_a_probe_keeps_its_answer(converted):
    text = """#define HAS(header) __has_include(header)
#if __has_include(<THC/THC.h>)
#include <THC/THC.h>
THCState* state = at::globalContext().lazyInitCUDA();
#elif HAS(<ATen/ATen.h>)
long g(at::Tensor x) { return x.size(1); }
#endif
"""
    output = text_of(converted({"a.cpp": SOURCE + text}), "a.cpp")
    assert "#if __has_include(<THC/THC.h>)\n" in output
    assert '#elif HAS("opferry/tensor.h")\n' in output
    assert "opferry::size(x, 1)" in output
