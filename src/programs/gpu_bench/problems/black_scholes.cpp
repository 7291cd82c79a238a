#include "gpu_bench/launches.hpp"
#include "gpu_bench/problem.hpp"
#include "gpu_bench/problems/catalogue.hpp"
#include "gpu_bench/problems/option_price.hpp"

namespace gpu_bench {
namespace {

constexpr float rate = 0.03F;
constexpr float volatility = 0.25F;
constexpr float soonest = 0.25F;
constexpr float latest = 8.25F;
/// Of prices up to 100.
constexpr double tolerance = 2e-4;

struct Market {
    explicit Market(Problem& problem)
        : spot(problem.random_floats(problem.size, 10, 100)), strike(problem.random_floats(problem.size, 10, 100)),
          years(problem.random_floats(problem.size, soonest, latest)), spot_buffer(problem.upload(spot)),
          strike_buffer(problem.upload(strike)), years_buffer(problem.upload(years)) {}

    Prices prices(Index i) const { return option_prices(spot[i], strike[i], years[i], rate, volatility); }
    Index bytes() const { return spot.bytes() + strike.bytes() + years.bytes(); }

    HostArray<float> spot, strike, years;
    Buffer spot_buffer, strike_buffer, years_buffer;
};

void pose_all(Problem& problem) {
    const Index n = problem.size;
    const Market market(problem);
    const HostArray<Prices> prices(n);
    problem.reference([&] { for_each_index(n, [&](Index i) { prices[i] = market.prices(i); }); });

    const Buffer out = problem.expect(prices, tolerance);
    problem.bytes = market.bytes() + out.bytes;
    problem.add_kernel("kernel", usual_block, [=, &problem](int block) {
        return problem.device.kernel(
            "price_all", grid_over(n, block, 2),
            {market.spot_buffer, market.strike_buffer, market.years_buffer, out, n, rate, volatility});
    });
}

void pose_subset(Problem& problem) {
    const Index n = problem.size;
    const Market market(problem);
    const float horizon = soonest + (latest - soonest) * static_cast<float>(*problem.options.keep_percent) / 100;
    const auto is_kept = [=](float years) { return years < horizon; };
    const Index kept = std::count_if(market.years.begin(), market.years.end(), is_kept);
    const HostArray<Index> places(kept);
    const HostArray<Prices> prices(kept);
    problem.reference([&] {
        for (Index i = 0, found = 0; i < n; ++i) {
            if (is_kept(market.years[i])) {
                places[found++] = i;
            }
        }
        for_each_index(kept, [&](Index i) { prices[i] = market.prices(places[i]); });
    });

    Device& device = problem.device;
    const Buffer out = problem.expect(prices, tolerance, n * Index{sizeof(Prices)});
    const Buffer count = problem.expect(HostArray<Index>(1, [=](Index /*i*/) { return kept; }));
    problem.bytes = market.bytes() + prices.bytes();
    problem.add_kernel("kernel", 384, [=, &device](int block) {
        const Index per_block = Index{block} * options_per_thread;
        const Grid grid{std::max<Index>(divide_up(n, per_block), 1), block, per_block * 2};
        const Buffer progress = device.allocate(grid.blocks * 8);
        return in_order({[=, &device] { device.poison(progress); },
                         device.kernel("price_expiring", grid,
                                       {market.spot_buffer, market.strike_buffer, market.years_buffer, out, n, rate,
                                        volatility, horizon, progress, count})});
    });
}

} // namespace

void pose_black_scholes(Problem& problem) {
    (problem.options.keep_percent == 100 ? pose_all : pose_subset)(problem);
}

} // namespace gpu_bench
