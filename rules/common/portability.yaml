# The portability macros of c10.
version: 1
rules:
  - id: portability.host_device
    macro: C10_HOST_DEVICE
    to: OPFERRY_HOST_DEVICE
    include: opferry/macros.h
    examples:
      - "{ struct S { C10_HOST_DEVICE int f() { return 1; } }; return S().f(); }"

  - id: portability.host
    macro: C10_HOST
    to: OPFERRY_HOST
    include: opferry/macros.h
    examples:
      - "{ struct S { C10_HOST int f() { return 1; } }; return S().f(); }"

  - id: portability.device
    macro: C10_DEVICE
    to: OPFERRY_DEVICE
    include: opferry/macros.h
    examples:
      - "{ struct S { C10_DEVICE int f() { return 1; } }; return S().f(); }"

  - id: portability.likely
    macro: C10_LIKELY
    to: OPFERRY_LIKELY
    include: opferry/macros.h
    examples:
      - "C10_LIKELY(x.dim()) ? 1 : 0"

  - id: portability.unlikely
    macro: C10_UNLIKELY
    to: OPFERRY_UNLIKELY
    include: opferry/macros.h
    examples:
      - "C10_UNLIKELY(x.dim() == 3) ? 1 : 0"

  - id: portability.always_inline
    macro: C10_ALWAYS_INLINE
    to: OPFERRY_ALWAYS_INLINE
    include: opferry/macros.h
    examples:
      - "{ struct S { C10_ALWAYS_INLINE int f() { return 1; } }; return S().f(); }"

  - id: portability.noinline
    macro: C10_NOINLINE
    to: OPFERRY_NOINLINE
    include: opferry/macros.h
    examples:
      - "{ struct S { C10_NOINLINE int f() { return 1; } }; return S().f(); }"

  - id: portability.restrict
    macro: C10_RESTRICT
    to: OPFERRY_RESTRICT
    include: opferry/macros.h
    examples:
      - "{ float* C10_RESTRICT data = x.data_ptr<float>(); return *data; }"

  - id: portability.unused
    macro: C10_UNUSED
    to: OPFERRY_UNUSED
    include: opferry/macros.h
    examples:
      - "{ C10_UNUSED int spare = 0; return 1; }"

  - id: portability.nodiscard
    macro: C10_NODISCARD
    to: OPFERRY_NODISCARD
    include: opferry/macros.h
    examples:
      - "{ struct S { C10_NODISCARD int f() { return 1; } }; return S().f(); }"

  - id: portability.export
    macro: [C10_EXPORT, C10_IMPORT, C10_API, TORCH_API, TORCH_CUDA_CPP_API, AOTI_TORCH_EXPORT]
    to: OPFERRY_EXPORT
    include: opferry/macros.h
    examples:
      - compile: |
          #if 1
          TORCH_API int exported_function();
          #endif

  - id: portability.hidden
    macro: C10_HIDDEN
    to: OPFERRY_HIDDEN
    include: opferry/macros.h
    examples:
      - compile: |
          #if 1
          C10_HIDDEN int hidden_function();
          #endif

  - id: portability.stringize
    macro: C10_STRINGIZE
    to: OPFERRY_STRINGIZE
    include: opferry/macros.h
    examples:
      - std::string(C10_STRINGIZE(INT8_MAX))

  - id: portability.concatenate
    macro: C10_CONCATENATE
    to: OPFERRY_CONCATENATE
    include: opferry/macros.h
    examples:
      - C10_CONCATENATE(1, 2)

  - id: portability.anonymous_variable
    macro: C10_ANONYMOUS_VARIABLE
    to: OPFERRY_ANONYMOUS_VARIABLE
    include: opferry/macros.h
    examples:
      - |
        {
          int n = 0;
          int C10_ANONYMOUS_VARIABLE(a) = ++n;
          int C10_ANONYMOUS_VARIABLE(a) = ++n;
          return n;
        }

  - id: portability.disable_copy_and_assign
    macro: C10_DISABLE_COPY_AND_ASSIGN
    to: OPFERRY_DISABLE_COPY_AND_ASSIGN
    include: opferry/macros.h
    examples:
      - "{ struct S { C10_DISABLE_COPY_AND_ASSIGN(S); }; return std::is_copy_constructible_v<S>; }"
