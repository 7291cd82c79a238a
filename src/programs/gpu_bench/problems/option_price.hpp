#pragma once

#include <cmath>

namespace gpu_bench {

struct Prices {
    float call;
    float put;
};

/// Black and Scholes's formula for European options, in double precision.
inline Prices option_prices(double spot, double strike, double years, double rate, double volatility) {
    const auto normal_cdf = [](double x) { return std::erfc(-x * M_SQRT1_2) / 2; };
    const double deviation = volatility * std::sqrt(years);
    const double d1 = (std::log(spot / strike) + (rate + volatility * volatility / 2) * years) / deviation;
    const double d2 = d1 - deviation;
    const double discounted = strike * std::exp(-rate * years);
    return {static_cast<float>(spot * normal_cdf(d1) - discounted * normal_cdf(d2)),
            static_cast<float>(discounted * normal_cdf(-d2) - spot * normal_cdf(-d1))};
}

} // namespace gpu_bench
