#pragma once

#include <array>
#include <cmath>
#include <numbers>
#include <string_view>

namespace laegis::cuda {

/// A function of device code, which is worked out in double precision.
struct MathsFunction {
  std::string_view name;
  unsigned char cost; // assumed: a GPU's instructions in single precision. Double takes three times
  double (*apply)(double, double);
};

// clang-format off
inline constexpr auto maths_functions = std::to_array<MathsFunction>({
    {"ceil", 1, [](double x, double) { return std::ceil(x); }},
    {"floor", 1, [](double x, double) { return std::floor(x); }},
    {"trunc", 1, [](double x, double) { return std::trunc(x); }},
    {"rint", 1, [](double x, double) { return std::rint(x); }},
    {"round", 4, [](double x, double) { return std::round(x); }},
    {"fdim", 3, [](double x, double y) { return std::fdim(x, y); }},
    {"logb", 6, [](double x, double) { return std::logb(x); }},
    {"ldexp", 6, [](double x, double y) { return std::scalbln(x, std::lrint(y)); }},
    {"rsqrt", 2, [](double x, double) { return 1 / std::sqrt(x); }},
    {"cbrt", 16, [](double x, double) { return std::cbrt(x); }},
    {"rcbrt", 16, [](double x, double) { return 1 / std::cbrt(x); }},
    {"hypot", 20, [](double x, double y) { return std::hypot(x, y); }},
    {"fmod", 30, [](double x, double y) { return std::fmod(x, y); }},
    {"remainder", 30, [](double x, double y) { return std::remainder(x, y); }},
    {"exp", 8, [](double x, double) { return std::exp(x); }},
    {"exp2", 4, [](double x, double) { return std::exp2(x); }},
    {"exp10", 8, [](double x, double) { return std::pow(10, x); }},
    {"expm1", 20, [](double x, double) { return std::expm1(x); }},
    {"log", 20, [](double x, double) { return std::log(x); }},
    {"log2", 20, [](double x, double) { return std::log2(x); }},
    {"log10", 20, [](double x, double) { return std::log10(x); }},
    {"log1p", 24, [](double x, double) { return std::log1p(x); }},
    {"pow", 60, [](double x, double y) { return std::pow(x, y); }},
    {"sin", 20, [](double x, double) { return std::sin(x); }},
    {"cos", 20, [](double x, double) { return std::cos(x); }},
    {"tan", 24, [](double x, double) { return std::tan(x); }},
    {"sinpi", 16, [](double x, double) { return std::sin(std::numbers::pi * std::fmod(x, 2)); }},
    {"cospi", 16, [](double x, double) { return std::cos(std::numbers::pi * std::fmod(x, 2)); }},
    {"asin", 24, [](double x, double) { return std::asin(x); }},
    {"acos", 24, [](double x, double) { return std::acos(x); }},
    {"atan", 20, [](double x, double) { return std::atan(x); }},
    {"atan2", 40, [](double y, double x) { return std::atan2(y, x); }},
    {"sinh", 20, [](double x, double) { return std::sinh(x); }},
    {"cosh", 16, [](double x, double) { return std::cosh(x); }},
    {"tanh", 16, [](double x, double) { return std::tanh(x); }},
    {"asinh", 40, [](double x, double) { return std::asinh(x); }},
    {"acosh", 40, [](double x, double) { return std::acosh(x); }},
    {"atanh", 32, [](double x, double) { return std::atanh(x); }},
    {"erf", 20, [](double x, double) { return std::erf(x); }},
    {"erfc", 40, [](double x, double) { return std::erfc(x); }},
    {"normcdf", 48, [](double x, double) { return std::erfc(-x / std::numbers::sqrt2) / 2; }},
    {"lgamma", 60, [](double x, double) { return std::lgamma(x); }},
    {"tgamma", 60, [](double x, double) { return std::tgamma(x); }},
});
// clang-format on

} // namespace laegis::cuda
