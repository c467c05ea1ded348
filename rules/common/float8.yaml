# The 8-bit floating types.
version: 1
rules:
  - id: float8.header
    header:
      - c10/util/Float8_e4m3fn.h
      - c10/util/Float8_e5m2.h
      - torch/headeronly/util/Float8_e4m3fn.h
      - torch/headeronly/util/Float8_e5m2.h
    to: opferry/float8.h
    examples:
      - compile: "#include <c10/util/Float8_e4m3fn.h>"

  - id: float8.type
    type: [at::Float8_e4m3fn, at::Float8_e5m2]
    to: opferry::$name
    include: opferry/float8.h
    examples:
      - |
        #include <ATen/OpMathType.h>
        {
          auto narrow = at::zeros({2}, at::kFloat8_e5m2);
          narrow.data_ptr<c10::Float8_e5m2>()[1] = 2.7;
          return std::make_tuple(narrow.to(at::kFloat), narrow[1].item(), sizeof(at::Float8_e4m3fn),
                                 sizeof(at::opmath_type<at::Float8_e4m3fn>));
        }
      - |
        AT_DISPATCH_FLOATING_TYPES_AND(at::kFloat8_e4m3fn, at::kFloat8_e4m3fn, "f",
                                       [] { return std::is_same_v<scalar_t, at::Float8_e4m3fn>; })
      - |
        {
          const auto wide = torch::tensor({-1e6, 464.0, 465.0, 0.001, 60000.0, 61440.0});
          return std::make_tuple(wide.to(c10::CppTypeToScalarType<at::Float8_e4m3fn>::value),
                                 wide.to(at::kFloat8_e5m2), nans.to(at::kFloat8_e5m2),
                                 xl.to(at::kFloat8_e4m3fn).to(at::kHalf));
        }
      - at::full({2}, at::Float8_e5m2(INFINITY), at::kFloat8_e5m2)
      - at::full({2}, at::Float8_e5m2(INFINITY), at::kFloat8_e4m3fn)

  # The other kinds can be reached without being named: as scalar_t under AT_FLOAT8_TYPES.
  - id: float8.members
    constructor: at::Float8_*
    conversion: at::Float8_*
    field: [at::Float8_e4m3fn::x, at::Float8_e5m2::x]
    function: [at::Float8_e4m3fn::from_bits, at::Float8_e5m2::from_bits]
    method: [at::Float8_e4m3fn::isnan, at::Float8_e5m2::isnan, at::Float8_e5m2::isinf]
    keep: true
    examples:
      - |
        {
          std::vector<uint32_t> all;
          for (int bits = 0; bits < 256; ++bits) {
            const at::Float8_e4m3fn a(bits, at::Float8_e4m3fn::from_bits());
            const at::Float8_e5m2 b(bits, at::Float8_e5m2::from_bits());
            all.insert(all.end(), {c10::bit_cast<uint32_t>(float(a)), a.isnan(),
                                   c10::bit_cast<uint32_t>(float(b)), b.isnan(), b.isinf()});
          }
          return all;
        }
      - |
        {
          uint64_t hash = 0;
          for (uint32_t top = 0; top < 1U << 16; ++top)
            for (uint32_t low : {0U, 1U, 0xFFFFU}) {
              const auto value = c10::bit_cast<float>(top << 16 | low);
              hash = (hash * 1000003 + at::Float8_e4m3fn(value).x) * 1000003 +
                  at::Float8_e5m2(value).x;
            }
          return hash;
        }
      - |
        {
          const auto limits = [](auto zero) {
            using L = std::numeric_limits<decltype(zero)>;
            return std::vector<float>{L::min(), L::max(), L::lowest(), L::epsilon(),
                                             L::round_error(),
                                      L::quiet_NaN(), L::denorm_min(), L::digits, L::max_digits10,
                                      L::min_exponent, L::max_exponent, L::min_exponent10,
                                      L::max_exponent10, L::has_infinity};
          };
          return std::make_tuple(limits(at::Float8_e4m3fn(0)), limits(at::Float8_e5m2(0)));
        }

  - id: float8.operators
    operator: at::Float8_*
    keep: true
    examples:
      - |
        {
          at::Float8_e4m3fn a = 0.3, b = 3;
          at::Float8_e5m2 c = 7;
          c /= 3;
          return std::make_tuple((a + b).x, (a * 19).x, (-a).x, a / 0.7F, sizeof(1.0 - a), c.x,
                                 a < b);
        }

  - id: float8.other
    type: [at::Float8_*, at::Float4_*]
    unsupported: the runtime has only the e4m3fn and e5m2 kinds of narrow float
    hint: Remove the case, or hold the bits in uint8_t.
    examples:
      - sizeof(at::Float8_e4m3fnuz)
