# The 16-bit floating types, and complex numbers.
version: 1
rules:
  - id: half.type
    type: [at::Half, at::BFloat16]
    to: opferry::$name
    include: opferry/half.h
    examples:
      - |
        {
          at::Half h = 0;
          c10::BFloat16 b = 1.5;
          return std::make_tuple(h, b, sizeof(h), alignof(at::BFloat16));
        }
      - |
        std::make_tuple(std::is_trivially_copyable_v<at::Half>,
                        std::is_trivially_default_constructible_v<at::BFloat16>)

  - id: half.construct
    constructor: [at::Half, at::BFloat16]
    conversion: [at::Half, at::BFloat16]
    field: [at::Half::x, at::BFloat16::x]
    function: [at::Half::from_bits, at::BFloat16::from_bits]
    keep: true
    examples:
      - |
        std::make_tuple(at::Half(0.1F).x, at::Half(65520).x, at::Half(3e-8).x, at::Half(-0.0F).x,
                        at::BFloat16(1.00390625F).x)
      - static_cast<float>(at::Half(0x3555, at::Half::from_bits()))
      - |
        {
          uint64_t hash = 0;
          for (uint32_t bits = 0; bits < 65536; ++bits) {
            const float values[] = {at::Half(bits, at::Half::from_bits()),
                                    at::BFloat16(bits, at::BFloat16::from_bits())};
            uint64_t both;
            std::memcpy(&both, values, 8);
            hash = hash * 1000003 + both;
          }
          return hash;
        }
      - |
        {
          uint64_t hash = 0;
          for (uint32_t top = 0; top < 1U << 20; ++top)
            for (uint32_t low : {0U, 1U, 0xFFFU}) {
              const uint32_t bits = top << 12 | low;
              float value;
              std::memcpy(&value, &bits, 4);
              hash = (hash * 1000003 + at::Half(value).x) * 1000003 + at::BFloat16(value).x;
            }
          return hash;
        }

  - id: half.bitwise
    operator: [at::BFloat16::operator|, at::BFloat16::operator&, at::BFloat16::operator^]
    unsupported: these operators change their left operand, and the runtime does not imitate that
    hint: Work on the member x, which holds the bits.

  - id: half.operators
    operator: [at::Half::*, at::BFloat16::*]
    keep: true
    examples:
      - |
        {
          const at::Half a = 0.1, b = 3;
          return std::make_tuple((a + b).x, (a - b).x, (a * b).x, (a / b).x, (-a).x, a < b);
        }
      - |
        {
          at::BFloat16 a = 0.1, b = 3;
          return std::make_tuple((a + b).x, (a - b).x, (a * b).x, (a / b).x, (-a).x, a > b);
        }
      - |
        {
          const at::Half a = 0.1;
          return std::make_tuple(sizeof(a + 1), sizeof(int64_t{1} - a), sizeof(a * 1.F),
                                 sizeof(1.0 / a));
        }
      - |
        {
          const at::BFloat16 a = 3;
          return std::make_tuple((a * 259).x, (259 / a).x, a * 0.1F == 3 * 0.1F,
                                 0.1 - a == 0.1 - 3);
        }
      - |
        {
          at::Half a = 2048;
          float sum = 2048;
          a += 1;
          sum += at::Half(1);
          a *= 0.3;
          a -= sum;
          a /= 7;
          return std::make_tuple(a.x, sum);
        }
      - |
        {
          std::ostringstream out;
          out << at::Half(0.1) << ' ' << at::BFloat16(0.1);
          return out.str();
        }

  - id: half.limits
    function: std::numeric_limits::*
    constant: std::numeric_limits::*
    type: std::numeric_limits
    keep: true
    examples:
      - |
        {
          using L = std::numeric_limits<at::Half>;
          return std::make_tuple(L::min().x, L::max().x, L::lowest().x, L::epsilon().x,
                                 L::round_error().x, L::infinity().x, L::quiet_NaN().x,
                                 L::signaling_NaN().x, L::denorm_min().x);
        }
      - |
        {
          using L = std::numeric_limits<at::BFloat16>;
          return std::make_tuple(L::min().x, L::max().x, L::lowest().x, L::epsilon().x,
                                 L::round_error().x, L::infinity().x, L::quiet_NaN().x,
                                 L::signaling_NaN().x, L::denorm_min().x);
        }
      - |
        {
          using L = std::numeric_limits<at::Half>;
          return std::vector<int>{L::digits,         L::digits10,     L::max_digits10,
                                  L::min_exponent,   L::max_exponent, L::min_exponent10,
                                  L::max_exponent10, L::is_iec559,    L::has_infinity};
        }
      - |
        {
          using L = std::numeric_limits<at::BFloat16>;
          return std::vector<int>{L::digits,         L::digits10,     L::max_digits10,
                                  L::min_exponent,   L::max_exponent, L::min_exponent10,
                                  L::max_exponent10, L::is_iec559,    L::is_integer};
        }

  - id: half.maths
    function:
      - std::abs
      - std::acos
      - std::asin
      - std::atan
      - std::atanh
      - std::ceil
      - std::cos
      - std::cosh
      - std::erf
      - std::erfc
      - std::exp
      - std::expm1
      - std::floor
      - std::fmod
      - std::isfinite
      - std::lgamma
      - std::log
      - std::log10
      - std::log1p
      - std::log2
      - std::nearbyint
      - std::pow
      - std::rsqrt
      - std::sin
      - std::sinh
      - std::sqrt
      - std::tan
      - std::tanh
      - std::trunc
    overloads: [T, "T, double", "T, T"]
    keep: true
    include: opferry/half_math.h
    examples:
      - |
        #include <c10/util/BFloat16-math.h>
        {
          const at::BFloat16 a = 0.7;
          return std::make_tuple(std::exp(a).x, std::log1p(a).x, std::rsqrt(a).x,
                                 std::pow(a, 2.5).x, std::pow(a, a).x, std::isfinite(a));
        }
      - |
        #include <c10/util/BFloat16-math.h>
        {
          const at::Half a = -2.6;
          return std::make_tuple(std::abs(a).x, std::tanh(a).x, std::floor(a).x,
                                 std::fmod(a, at::Half(2)).x);
        }

  - id: complex.type
    type: at::complex
    to: opferry::complex
    include: opferry/complex.h
    examples:
      - "{ auto z = x.to(at::kComplexFloat); return z.data_ptr<c10::complex<float>>()[1].real(); }"
      - std::make_tuple(sizeof(c10::complex<double>), alignof(c10::complex<float>))

  - id: complex.members
    constructor: at::complex
    conversion: at::complex
    method: [at::complex::real, at::complex::imag]
    field: [at::complex::real_, at::complex::imag_]
    operator: at::complex::*
    keep: true
    examples:
      - |
        {
          c10::complex<float> a(1, 2), b(-3, 0.5);
          const auto c = (a + b) * a - b * 2.F;
          return std::make_tuple(c.real(), c.imag_, a == b);
        }
      - |
        {
          c10::complex<double> a(1, 2), b(-3, 0.5);
          const auto c = a / b, d = b / a;
          a /= 4.0;
          a *= b;
          return std::make_tuple(c.real(), c.imag(), d.real(), d.imag(), a.imag());
        }
      - std::abs(static_cast<std::complex<double>>(c10::complex<double>(3, 4)))
