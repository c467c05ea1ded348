# AT_DISPATCH_V2 with its lists, the header-only dispatch, and the sets with many further dtypes.
version: 1
rules:
  - id: dispatch.v2
    macro: [AT_DISPATCH_V2, THO_DISPATCH_V2]
    to: OPFERRY_DISPATCH_V2
    include: opferry/dispatch_lists.h
    examples:
      - |
        #include <ATen/Dispatch_v2.h>
        AT_DISPATCH_V2(xh.scalar_type(), "f", AT_WRAP([&] {
                         int a = 1, b = sizeof(scalar_t);
                         return std::pair<int, int>(a, b);
                       }),
                       AT_EXPAND(AT_ALL_TYPES), at::kBool, at::kHalf)
      - |
        #include <ATen/Dispatch_v2.h>
        THO_DISPATCH_V2(at::kInt, "f", [] { return sizeof(scalar_t); }, at::kInt)
      - |
        #include <ATen/Dispatch_v2.h>
        AT_DISPATCH_V2(at::kLong, "f", [] { return 1; }, at::kInt)

  - id: dispatch.wrap
    macro: [AT_WRAP, AT_EXPAND]
    to: OPFERRY_WRAP
    include: opferry/dispatch_lists.h
    examples:
      - |
        #include <ATen/Dispatch_v2.h>
        std::vector<int>{AT_WRAP(1, 2), AT_EXPAND(3)}

  - id: dispatch.list_floating_types
    macro: AT_FLOATING_TYPES
    to: OPFERRY_FLOATING_TYPES
    include: opferry/dispatch_lists.h
    examples:
      - |
        #include <ATen/Dispatch_v2.h>
        std::vector<at::ScalarType>{AT_FLOATING_TYPES}

  - id: dispatch.list_integral_types
    macro: AT_INTEGRAL_TYPES
    to: OPFERRY_INTEGRAL_TYPES
    include: opferry/dispatch_lists.h
    examples:
      - |
        #include <ATen/Dispatch_v2.h>
        std::vector<at::ScalarType>{AT_INTEGRAL_TYPES}

  - id: dispatch.list_integral_types_v2
    macro: AT_INTEGRAL_TYPES_V2
    to: OPFERRY_INTEGRAL_TYPES_V2
    include: opferry/dispatch_lists.h
    examples:
      - |
        #include <ATen/Dispatch_v2.h>
        std::vector<at::ScalarType>{AT_INTEGRAL_TYPES_V2}

  - id: dispatch.list_barebones_unsigned_types
    macro: AT_BAREBONES_UNSIGNED_TYPES
    to: OPFERRY_BAREBONES_UNSIGNED_TYPES
    include: opferry/dispatch_lists.h
    examples:
      - |
        #include <ATen/Dispatch_v2.h>
        std::vector<at::ScalarType>{AT_BAREBONES_UNSIGNED_TYPES}

  - id: dispatch.list_complex_types
    macro: AT_COMPLEX_TYPES
    to: OPFERRY_COMPLEX_TYPES
    include: opferry/dispatch_lists.h
    examples:
      - |
        #include <ATen/Dispatch_v2.h>
        std::vector<at::ScalarType>{AT_COMPLEX_TYPES}

  - id: dispatch.list_all_types
    macro: AT_ALL_TYPES
    to: OPFERRY_ALL_TYPES
    include: opferry/dispatch_lists.h
    examples:
      - |
        #include <ATen/Dispatch_v2.h>
        std::vector<at::ScalarType>{AT_ALL_TYPES}

  - id: dispatch.list_all_types_and_complex
    macro: AT_ALL_TYPES_AND_COMPLEX
    to: OPFERRY_ALL_TYPES_AND_COMPLEX
    include: opferry/dispatch_lists.h
    examples:
      - |
        #include <ATen/Dispatch_v2.h>
        std::vector<at::ScalarType>{AT_ALL_TYPES_AND_COMPLEX}

  # The other three of PyTorch's list are dtypes that no tensor can have here.
  - id: dispatch.list_float8_types
    macro: AT_FLOAT8_TYPES
    to: OPFERRY_FLOAT8_TYPES
    include: opferry/dispatch_lists.h
    examples:
      - |
        #include <ATen/Dispatch_v2.h>
        AT_DISPATCH_V2(at::kFloat8_e5m2, "f", [] { return float(scalar_t(2.7)); },
                       AT_EXPAND(AT_FLOAT8_TYPES))

  - id: dispatch.header_only_switch
    macro: THO_DISPATCH_SWITCH
    to: OPFERRY_DISPATCH_SWITCH
    caveat: A dtype with no case raises NotImplementedError, which is a RuntimeError only in Python.
    include: opferry/tensor.h
    examples:
      - |
        #include <torch/headeronly/core/Dispatch.h>
        THO_DISPATCH_SWITCH(xs.scalar_type(), "f",
                            THO_DISPATCH_CASE(at::kShort, [] { return sizeof(scalar_t); }))

  - id: dispatch.header_only_case
    macro: THO_DISPATCH_CASE
    to: OPFERRY_DISPATCH_CASE
    include: opferry/tensor.h
    examples:
      - |
        #include <torch/headeronly/core/Dispatch.h>
        THO_DISPATCH_SWITCH(xs.scalar_type(), "f",
                            THO_DISPATCH_CASE(at::kShort, [] { return sizeof(scalar_t); }))

  - id: dispatch.header_only_case_as
    macro: THO_PRIVATE_CASE_TYPE_USING_HINT
    to: OPFERRY_DISPATCH_CASE_AS
    include: opferry/tensor.h
    examples:
      - |
        #include <torch/headeronly/core/Dispatch.h>
        THO_DISPATCH_SWITCH(at::kInt, "f",
                            THO_PRIVATE_CASE_TYPE_USING_HINT(at::kInt, T, [] { return sizeof(T); }))

  - id: dispatch.floating_and_complex_types_and4
    macro: AT_DISPATCH_FLOATING_AND_COMPLEX_TYPES_AND4
    to: OPFERRY_DISPATCH_FLOATING_AND_COMPLEX_TYPES_AND4
    include: opferry/dispatch_lists.h
    examples:
      - |
        AT_DISPATCH_FLOATING_AND_COMPLEX_TYPES_AND4(
            at::kHalf, at::kBFloat16, at::kBool, at::kUInt16, at::kUInt16,
            "f",
            [] { return sizeof(scalar_t); })

  - id: dispatch.floating_and_complex_types_and5
    macro: AT_DISPATCH_FLOATING_AND_COMPLEX_TYPES_AND5
    to: OPFERRY_DISPATCH_FLOATING_AND_COMPLEX_TYPES_AND5
    include: opferry/dispatch_lists.h
    examples:
      - |
        AT_DISPATCH_FLOATING_AND_COMPLEX_TYPES_AND5(
            at::kHalf, at::kBFloat16, at::kBool, at::kUInt16, at::kUInt32,
            at::kUInt32, "f",
            [] { return sizeof(scalar_t); })

  - id: dispatch.floating_and_complex_types_and6
    macro: AT_DISPATCH_FLOATING_AND_COMPLEX_TYPES_AND6
    to: OPFERRY_DISPATCH_FLOATING_AND_COMPLEX_TYPES_AND6
    include: opferry/dispatch_lists.h
    examples:
      - |
        AT_DISPATCH_FLOATING_AND_COMPLEX_TYPES_AND6(
            at::kHalf, at::kBFloat16, at::kBool, at::kUInt16, at::kUInt32,
            at::kFloat8_e5m2, at::kFloat8_e5m2, "f",
            [] { return sizeof(scalar_t); })

  - id: dispatch.all_types_and_complex_and5
    macro: AT_DISPATCH_ALL_TYPES_AND_COMPLEX_AND5
    to: OPFERRY_DISPATCH_ALL_TYPES_AND_COMPLEX_AND5
    include: opferry/dispatch_lists.h
    examples:
      - |
        AT_DISPATCH_ALL_TYPES_AND_COMPLEX_AND5(
            at::kHalf, at::kBFloat16, at::kBool, at::kUInt16, at::kUInt32,
            at::kUInt32, "f",
            [] { return sizeof(scalar_t); })

  - id: dispatch.all_types_and_complex_and6
    macro: AT_DISPATCH_ALL_TYPES_AND_COMPLEX_AND6
    to: OPFERRY_DISPATCH_ALL_TYPES_AND_COMPLEX_AND6
    include: opferry/dispatch_lists.h
    examples:
      - |
        AT_DISPATCH_ALL_TYPES_AND_COMPLEX_AND6(
            at::kHalf, at::kBFloat16, at::kBool, at::kUInt16, at::kUInt32,
            at::kFloat8_e5m2, at::kFloat8_e5m2, "f",
            [] { return sizeof(scalar_t); })

  - id: dispatch.all_types_and_complex_and7
    macro: AT_DISPATCH_ALL_TYPES_AND_COMPLEX_AND7
    to: OPFERRY_DISPATCH_ALL_TYPES_AND_COMPLEX_AND7
    include: opferry/dispatch_lists.h
    examples:
      - |
        AT_DISPATCH_ALL_TYPES_AND_COMPLEX_AND7(
            at::kHalf, at::kBFloat16, at::kBool, at::kUInt16, at::kUInt32,
            at::kFloat8_e5m2, at::kFloat8_e4m3fn, at::kFloat8_e4m3fn, "f",
            [] { return sizeof(scalar_t); })

  - id: dispatch.all_types_and_complex_and8
    macro: AT_DISPATCH_ALL_TYPES_AND_COMPLEX_AND8
    to: OPFERRY_DISPATCH_ALL_TYPES_AND_COMPLEX_AND8
    include: opferry/dispatch_lists.h
    examples:
      - |
        AT_DISPATCH_ALL_TYPES_AND_COMPLEX_AND8(
            at::kHalf, at::kBFloat16, at::kBool, at::kUInt16, at::kUInt32,
            at::kFloat8_e5m2, at::kFloat8_e4m3fn, at::kUInt64, at::kUInt64, "f",
            [] { return sizeof(scalar_t); })
