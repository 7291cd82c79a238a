// The reference that gpu-bench checks its Black-Scholes kernels against.
#include "gpu_bench/problems/option_price.hpp"

#include <gtest/gtest.h>

namespace gpu_bench {
namespace {

TEST(OptionPrices, AreThoseOfTheUsualWorkedExample) {
    const Prices prices = option_prices(100, 100, 1, 0.05, 0.2);
    EXPECT_NEAR(prices.call, 10.4506, 1e-4);
    EXPECT_NEAR(prices.put, 5.5735, 1e-4);
}

} // namespace
} // namespace gpu_bench
