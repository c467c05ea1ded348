# Checks, errors and warnings. Each raises the Python exception that PyTorch's does.
version: 1
rules:
  - id: check.check
    macro: TORCH_CHECK
    to: OPFERRY_CHECK
    include: opferry/error.h
    examples:
      - '{ TORCH_CHECK(x.dim() == 2); TORCH_CHECK(x.dim() == 2, "no semicolon") return 1; }'
      - '{ int built = 0; TORCH_CHECK(true, "count ", ++built); return built; }'
      - |
        {
          try {
            TORCH_CHECK(false, "got ", x.sizes(), " on ", x.device(), ' ', 1.5);
          } catch (const c10::Error& e) {
            return e.msg();
          }
          return std::string();
        }
      - "{ TORCH_CHECK(x.dim() == 3); return 1; }"
      - |
        {
          TORCH_CHECK(x.dim() == 3, "got ", x.scalar_type(), std::vector<int64_t>{1, 2});
          return 1;
        }

  - id: check.index
    macro: TORCH_CHECK_INDEX
    to: OPFERRY_CHECK_INDEX
    include: opferry/error.h
    examples:
      - '{ TORCH_CHECK_INDEX(true, "no"); return 1; }'
      - '{ TORCH_CHECK_INDEX(false, "got ", 1); return 1; }'

  - id: check.value
    macro: TORCH_CHECK_VALUE
    to: OPFERRY_CHECK_VALUE
    include: opferry/error.h
    examples:
      - '{ TORCH_CHECK_VALUE(true, "no"); return 1; }'
      - '{ TORCH_CHECK_VALUE(false, "got ", 1); return 1; }'

  - id: check.type
    macro: TORCH_CHECK_TYPE
    to: OPFERRY_CHECK_TYPE
    include: opferry/error.h
    examples:
      - '{ TORCH_CHECK_TYPE(true, "no"); return 1; }'
      - '{ TORCH_CHECK_TYPE(false, "got ", 1); return 1; }'

  - id: check.not_implemented
    macro: TORCH_CHECK_NOT_IMPLEMENTED
    to: OPFERRY_CHECK_NOT_IMPLEMENTED
    include: opferry/error.h
    examples:
      - '{ TORCH_CHECK_NOT_IMPLEMENTED(true, "no"); return 1; }'
      - '{ TORCH_CHECK_NOT_IMPLEMENTED(false, "got ", 1); return 1; }'

  - id: check.eq
    macro: TORCH_CHECK_EQ
    to: OPFERRY_CHECK_EQ
    include: opferry/error.h
    examples:
      - "{ TORCH_CHECK_EQ(x.dim(), 2); return 1; }"
      - '{ TORCH_CHECK_EQ(x.dim(), 3) << "why"; return 1; }'

  - id: check.ne
    macro: TORCH_CHECK_NE
    to: OPFERRY_CHECK_NE
    include: opferry/error.h
    examples:
      - "{ TORCH_CHECK_NE(x.dim(), 3); return 1; }"
      - '{ TORCH_CHECK_NE(x.dim(), 2) << "why"; return 1; }'

  - id: check.lt
    macro: TORCH_CHECK_LT
    to: OPFERRY_CHECK_LT
    include: opferry/error.h
    examples:
      - "{ TORCH_CHECK_LT(x.dim(), 3); return 1; }"
      - '{ TORCH_CHECK_LT(x.dim(), 2) << "why"; return 1; }'

  - id: check.le
    macro: TORCH_CHECK_LE
    to: OPFERRY_CHECK_LE
    include: opferry/error.h
    examples:
      - "{ TORCH_CHECK_LE(x.dim(), 2); return 1; }"
      - '{ TORCH_CHECK_LE(x.dim(), 1) << "why"; return 1; }'

  - id: check.gt
    macro: TORCH_CHECK_GT
    to: OPFERRY_CHECK_GT
    include: opferry/error.h
    examples:
      - "{ TORCH_CHECK_GT(x.dim(), 1); return 1; }"
      - '{ TORCH_CHECK_GT(x.dim(), 2) << "why"; return 1; }'

  - id: check.ge
    macro: TORCH_CHECK_GE
    to: OPFERRY_CHECK_GE
    include: opferry/error.h
    examples:
      - "{ TORCH_CHECK_GE(x.dim(), 2); return 1; }"
      - '{ TORCH_CHECK_GE(x.dim(), 3) << "why"; return 1; }'

  - id: check.with
    macro: TORCH_CHECK_WITH
    to: OPFERRY_CHECK_WITH
    include: opferry/error.h
    examples:
      - '{ TORCH_CHECK_WITH(ValueError, true, "no"); return 1; }'
      - '{ TORCH_CHECK_WITH(IndexError, false, "got ", 1); return 1; }'

  - id: check.argument
    macro: TORCH_CHECK_ARG
    to: OPFERRY_CHECK_ARG
    include: opferry/error.h
    examples:
      - |
        {
          try {
            TORCH_CHECK_ARG(x.dim() == 3, 1, "got ", x.dim());
          } catch (const c10::Error& e) {
            return e.msg();
          }
          return std::string();
        }

  - id: check.assert
    macro: [TORCH_INTERNAL_ASSERT, AT_ASSERT, AT_ASSERTM]
    to: OPFERRY_ASSERT
    include: opferry/error.h
    examples:
      - |
        {
          AT_ASSERT(x.dim() == 2);
          AT_ASSERTM(x.dim() == 2, "no");
          TORCH_INTERNAL_ASSERT(true);
          return 1;
        }
      - '{ AT_ASSERTM(x.dim() == 3, "got ", x.dim()); return 1; }'
      - "{ TORCH_INTERNAL_ASSERT(false); return 1; }"

  - id: check.debug_assert
    macro: TORCH_INTERNAL_ASSERT_DEBUG_ONLY
    to: OPFERRY_DEBUG_ASSERT
    include: opferry/error.h
    examples:
      - '{ int runs = 0; TORCH_INTERNAL_ASSERT_DEBUG_ONLY(++runs, "no"); return runs; }'

  - id: check.error
    macro: AT_ERROR
    to: OPFERRY_ERROR
    include: opferry/error.h
    examples:
      - |
        {
          try {
            AT_ERROR("got ", 2, " of ", std::string("3"));
          } catch (const c10::Error& e) {
            return e.msg();
          }
          return std::string();
        }
      - '{ if (x.dim() == 2) AT_ERROR("no"); else return 0; return 1; }'

  - id: check.throw
    macro: C10_THROW_ERROR
    to: OPFERRY_THROW
    include: opferry/error.h
    examples:
      - |
        {
          try {
            C10_THROW_ERROR(ValueError, "no");
          } catch (const c10::ValueError& e) {
            return e.msg();
          }
        }
      - '{ C10_THROW_ERROR(TypeError, "no"); return 1; }'

  - id: check.warn
    macro: TORCH_WARN
    to: OPFERRY_WARN
    include: opferry/error.h
    examples:
      - |
        {
          int built = 0;
          for (int i = 0; i < 2; ++i) TORCH_WARN("warning ", ++built);
          return built;
        }

  - id: check.warn_once
    macro: TORCH_WARN_ONCE
    to: OPFERRY_WARN_ONCE
    include: opferry/error.h
    examples:
      - |
        {
          int built = 0;
          for (int i = 0; i < 2; ++i) {
            TORCH_WARN_ONCE("warning ", ++built);
          }
          return built;
        }

  - id: error.type
    type: [at::Error, at::IndexError, at::ValueError, at::TypeError, at::NotImplementedError]
    to: opferry::$name
    include: opferry/error.h
    examples:
      - "{ try { return x.size(9); } catch (const c10::IndexError&) { return int64_t{-1}; } }"
      - |
        {
          try {
            return x.size(9);
          } catch (const c10::TypeError&) {
            return int64_t{-1};
          } catch (const c10::Error&) {
            return int64_t{-2};
          }
        }

  - id: error.members
    method: [at::Error::what, at::Error::what_without_backtrace, at::Error::msg]
    keep: true
    examples:
      - |
        {
          try {
            AT_ERROR("why");
          } catch (const c10::Error& e) {
            return std::string(e.what(), 3) + e.what_without_backtrace();
          }
          return std::string();
        }

  - id: error.str
    function: at::str
    to: opferry::str($args)
    include: opferry/error.h
    examples:
      - c10::str("sizes ", x.sizes(), ", ", 2.5, std::optional<int>(3))

  - id: argument.type
    type: [at::TensorArg, at::CheckedFrom]
    to: opferry::$name
    include: opferry/tensor.h
    examples:
      - |
        {
          const at::CheckedFrom from = "f";
          const at::TensorArg arg{x, "x", 1};
          return std::string(from) + arg.name;
        }

  - id: argument.members
    constructor: [at::TensorArg, at::TensorGeometryArg]
    field: [at::TensorArg::tensor, at::TensorArg::name, at::TensorArg::pos]
    operator: [at::TensorArg::operator->, at::TensorArg::operator*]
    keep: true
    examples:
      - |
        {
          const at::TensorArg arg(x, "x", 1);
          return std::make_tuple(arg->size(1), *arg, arg.tensor.dim(), arg.pos);
        }

  - id: argument.check
    function:
      - at::checkDefined
      - at::checkContiguous
      - at::checkDim
      - at::checkDimRange
      - at::checkSize
      - at::checkNumel
      - at::checkScalarType
      - at::checkScalarTypes
      - at::checkDeviceType
      - at::checkSameDim
      - at::checkSameSize
      - at::checkSameNumel
      - at::checkSameType
      - at::checkSameGPU
      - at::checkAllDefined
      - at::checkAllContiguous
      - at::checkAllSameSize
      - at::checkAllSameNumel
      - at::checkAllSameType
      - at::checkAllSameGPU
    to: opferry::$name($args)
    include: opferry/tensor.h
    examples:
      - |
        {
          const at::TensorArg a{x, "x", 1};
          at::checkDefined("f", a);
          at::checkContiguous("f", a);
          at::checkDim("f", a, 2);
          at::checkDimRange("f", a, 2, 3);
          at::checkSize("f", a, {3, 4});
          at::checkSize("f", a, -1, 4);
          at::checkNumel("f", a, 12);
          at::checkScalarType("f", a, at::kFloat);
          at::checkScalarTypes("f", a, {at::kInt, at::kFloat});
          at::checkDeviceType("f", {x, y}, at::kCPU);
          return 1;
        }
      - |
        {
          const at::TensorArg a{x, "x", 1}, b{xt, "xt", 2}, none{undefined, "none", 3};
          at::checkSameDim("f", a, b);
          at::checkAllSameSize("f", {a, b});
          at::checkAllSameNumel("f", {a, b});
          at::checkAllSameType("f", {none, a, b});
          at::checkAllSameGPU("f", {a, none});
          return 1;
        }
      - |
        {
          const at::TensorArg a{x, "x", 1};
          at::checkAllDefined("f", {a, {undefined, "b", 2}});
          return 1;
        }
      - |
        {
          const at::TensorArg a{x, "x", 1};
          at::checkAllContiguous("f", {a, {xt, "b", 2}});
          return 1;
        }
      - '{ const at::TensorArg a{x, "x", 1}; at::checkDim("f", a, 3); return 1; }'
      - '{ const at::TensorArg a{x, "x", 1}; at::checkDimRange("f", a, 1, 2); return 1; }'
      - '{ const at::TensorArg a{x, "x", 1}; at::checkSize("f", a, {4, 3}); return 1; }'
      - '{ const at::TensorArg a{x, "x", 1}; at::checkSize("f", a, 0, 4); return 1; }'
      - '{ const at::TensorArg a{x, "x", 1}; at::checkNumel("f", a, 3); return 1; }'
      - '{ const at::TensorArg a{x, "x", 1}; at::checkScalarType("f", a, at::kInt); return 1; }'
      - |
        {
          const at::TensorArg a{x, "x", 1};
          at::checkScalarTypes("f", a, {at::kInt, at::kLong});
          return 1;
        }
      - '{ const at::TensorArg a{x, "x", 1}; at::checkDeviceType("f", {x}, at::kCUDA); return 1; }'
      - |
        {
          const at::TensorArg a{x, "x", 1};
          at::checkSameDim("f", a, at::TensorArg(v, "b", 2));
          return 1;
        }
      - '{ const at::TensorArg a{x, "x", 1}; at::checkSameSize("f", a, {w, "b", 2}); return 1; }'
      - '{ const at::TensorArg a{x, "x", 1}; at::checkSameNumel("f", a, {w, "b", 2}); return 1; }'
      - '{ const at::TensorArg a{x, "x", 1}; at::checkSameType("f", a, {xd, "b", 2}); return 1; }'
      - '{ const at::TensorArg a{x, "x", 1}; at::checkSameGPU("f", a, a); return 1; }'
      - |
        {
          const at::TensorArg a{x, "x", 1};
          at::checkAllSameType("f", {a, {xd, "b", 2}});
          return 1;
        }
      - '{ const at::TensorArg a{x, "x", 1}; at::checkAllSameGPU("f", {a, a}); return 1; }'
