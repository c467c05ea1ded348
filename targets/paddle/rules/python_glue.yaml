# What ties a package's Python to its extension and to the framework.
version: 1
rules:
  - id: py.ops
    python: torch.ops
    to: opferry_runtime.ops.ops
    examples: ["callable(torch.ops.load_library)", "torch.ops.nowhere.nothing(x)"]

  - id: py.classes
    python: torch.classes
    to: opferry_runtime.classes.classes
    examples:
      - "callable(torch.classes.load_library), hasattr(torch.ops.nowhere, 'a'), isinstance(x, torch.ScriptObject)"
      - torch.classes.nowhere.Nothing(x)

  - id: py.classes.instance
    python: [torch.ScriptObject, torch._C.ScriptObject]
    to: opferry_runtime.script_object.ScriptObject
    examples: ["isinstance(x, torch.ScriptObject), isinstance(1, torch._C.ScriptObject)"]

  - id: py.classes.built_in
    python:
      [torch.classes.aten, torch.classes.c10d, torch.classes.cuda, torch.classes.profiler,
       torch.classes.quantized, torch.classes.mkldnn, torch.classes.xnnpack]
    unsupported: PyTorch's own classes are not registered
    hint: use the Python class of the same name
    examples: ["torch.classes.c10d.ProcessGroup"]

  - id: py.ops.built_in
    python:
      [torch.ops.aten, torch.ops.prim, torch.ops.prims, torch.ops.quantized, torch.ops.profiler,
       torch.ops.c10d, torch.ops.higher_order, torch.ops.inductor, torch.ops.mkldnn]
    unsupported: PyTorch's own operators are not registered
    hint: call the function of the same name
    examples: ["torch.ops.aten.add(x, y)"]

  - id: py.library
    python:
      [torch.library.custom_op, torch.library.register_fake, torch.library.impl_abstract,
       torch.library.register_autograd, torch.library.register_kernel, torch.library.define,
       torch.library.impl, torch.library.Library, torch.library.get_ctx]
    to: opferry_runtime.library.$name
    examples:
      - |
        @torch.library.custom_op("examples::twice", mutates_args=())
        def twice(t: torch.Tensor) -> torch.Tensor:
            return t * 2
        torch.library.register_fake("examples::twice")(lambda t: torch.empty_like(t))
        torch.library.register_autograd("examples::twice", lambda ctx, g: g * 3)
        torch.ops.examples.twice(a)
      - |
        library = torch.library.Library("examples", "FRAGMENT")
        torch.library.define("examples::thrice", "(Tensor t) -> Tensor", lib=library)
        torch.library.impl("examples::thrice", "cpu", lambda t: t * 3, lib=library)
        torch.ops.examples.thrice(x)
      - "callable(torch.library.impl_abstract), callable(torch.library.register_kernel)"
      - callable(torch.library.get_ctx)
      - |
        @torch.library.custom_op("examples::square", mutates_args=())
        def square(t: torch.Tensor) -> torch.Tensor:
            return t * t
        def keep(ctx, inputs, output):
            ctx.save_for_backward(*inputs)
        torch.library.register_autograd(
            "examples::square", lambda ctx, g: g * 2 * ctx.saved_tensors[0], setup_context=keep)
        square(a)

  - id: py.library.module
    python: [torch.library, torch.utils.cpp_extension]
    to: opferry_runtime.$name
    examples: ["hasattr(torch.library, 'custom_op')"]

  - id: py.library.other
    python: torch.library.*
    unsupported: the runtime's operator library does not have this
    hint: register the operator with custom_op
    examples: ["torch.library.opcheck(abs, (x,))"]

  - id: py.cpp_extension
    python:
      - torch.utils.cpp_extension.BuildExtension
      - torch.utils.cpp_extension.COMMON_NVCC_FLAGS
      - torch.utils.cpp_extension.CppExtension
      - torch.utils.cpp_extension.CUDAExtension
      - torch.utils.cpp_extension.CUDA_HOME
      - torch.utils.cpp_extension.CUDNN_HOME
      - torch.utils.cpp_extension.HIP_HOME
      - torch.utils.cpp_extension.IS_HIP_EXTENSION
      - torch.utils.cpp_extension.IS_LINUX
      - torch.utils.cpp_extension.IS_MACOS
      - torch.utils.cpp_extension.IS_WINDOWS
      - torch.utils.cpp_extension.ROCM_HOME
      - torch.utils.cpp_extension._get_build_directory
      - torch.utils.cpp_extension._get_cuda_arch_flags
      - torch.utils.cpp_extension.get_cxx_compiler
      - torch.utils.cpp_extension.include_paths
      - torch.utils.cpp_extension.is_ninja_available
      - torch.utils.cpp_extension.library_paths
      - torch.utils.cpp_extension.load
      - torch.utils.cpp_extension.load_inline
    to: opferry_runtime.cpp_extension.$name
    examples:
      - |
        from torch.utils import cpp_extension
        cpp_extension.IS_LINUX, cpp_extension.IS_WINDOWS, cpp_extension.ROCM_HOME
      - compile: torch.utils.cpp_extension.load("name", ["a.cpp"])

  - id: py.cpp_extension.other
    python: torch.utils.cpp_extension.*
    unsupported: the runtime's build module does not have this
    hint: rewrite it with load, CppExtension or CUDAExtension
    examples: ["torch.utils.cpp_extension._is_cuda_file('a.cu')"]

  - id: py.version
    python: [torch.__version__, torch.version.__version__]
    to: opferry_runtime.framework.PYTORCH_VERSION
    caveat: there is no PyTorch to ask, so this is the release that the runtime reproduces
    examples: ["torch.__version__ >= '2.1'", "torch.__version__.split('.')[0]"]

  - id: py.version.cuda
    python: torch.version.cuda
    to: opferry_runtime.framework.CUDA_VERSION
    examples: ["torch.version.cuda is None or '.' in torch.version.cuda"]

  - id: py.version.hip
    python: torch.version.hip
    to: opferry_runtime.framework.HIP_VERSION
    examples: ["torch.version.hip"]

  - id: py.cuda.is_built
    python: [torch.backends.cuda.is_built, torch.cuda._is_compiled]
    to: opferry_runtime.framework.cuda_is_built
    examples: ["torch.backends.cuda.is_built() == (torch.version.cuda is not None)"]

  - id: py.mps.is_available
    python: [torch.backends.mps.is_available, torch.mps.is_available, torch.xpu.is_available]
    to: opferry_runtime.framework.mps_is_available
    examples: ["torch.backends.mps.is_available(), torch.xpu.is_available()"]

  - id: py.lookup
    python: torch.__getattr__
    to: opferry_runtime.lookups.torch
    caveat: this finds PyTorch's dtypes and modules for devices; any other name is looked up in Paddle, and may differ
    hint: name what is needed directly
    examples:
      - |
        devices = [getattr(torch, name) for name in ("cpu", "cuda", "xpu")]
        dtypes = [getattr(torch, name) for name in ("half", "long")]
        dtypes, [(each.is_available(), each.device_count()) for each in devices], hasattr(torch, x.device.type)

  - id: py.eager
    python: [torch.jit.script, torch.jit.script_if_tracing, torch.compile]
    to: opferry_runtime.eager.unchanged
    caveat: the code runs eagerly, and the result has none of a compiled object's members
    examples:
      - |
        @torch.jit.script
        def scaled(t: torch.Tensor, by: float = 2.0) -> torch.Tensor:
            return t * by
        scaled(a)
      - "torch.compile(disable=True)(lambda t: t + 1)(x)"
      - |
        torch.compile(torch.nn.Tanh(), backend="eager", fullgraph=False, dynamic=True)(a)
      - |
        def scaled(t: torch.Tensor) -> torch.Tensor:
            return t * 2
        torch.jit.script(scaled)(a), torch.jit.script_if_tracing(scaled)(b)

  - id: py.eager.hints
    python:
      [torch.jit.export, torch.jit.ignore, torch.jit.unused, torch.jit._overload,
       torch.compiler.disable, torch.compiler.allow_in_graph, torch._dynamo.disable]
    to: opferry_runtime.eager.unchanged
    examples:
      - |
        @torch.jit.ignore(drop=False)
        @torch.jit.export
        def same(t):
            return t
        same(x)
      - |
        @torch.jit.unused
        @torch.compiler.disable
        @torch.compiler.allow_in_graph
        def same(t):
            return t
        torch._dynamo.disable(same)(x)

  - id: py.eager.is_compiling
    python:
      [torch.jit.is_scripting, torch.jit.is_tracing, torch.compiler.is_compiling,
       torch.compiler.is_dynamo_compiling, torch.onnx.is_in_onnx_export]
    to: opferry_runtime.eager.is_compiling
    examples: ["torch.jit.is_scripting(), torch.jit.is_tracing(), torch.compiler.is_compiling()"]

  - id: py.eager.annotate
    python: torch.jit.annotate
    to: opferry_runtime.eager.annotate
    examples: ["torch.jit.annotate(list, [1])"]

  - id: py.graph_capture
    python: [torch.jit.*, torch.fx.*, torch.export.*, torch.onnx.*, torch._dynamo.*]
    unsupported: PyTorch's graphs and archives are not converted
    hint: call the code eagerly, or use paddle.jit
    examples: ["torch.jit.trace(abs, x)", "torch.jit.save(x, 'a.pt')"]
