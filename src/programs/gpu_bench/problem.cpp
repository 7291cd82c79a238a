#include "gpu_bench/problem.hpp"

#include <chrono>

namespace gpu_bench {

HostArray<float> Problem::random_floats(Index count, float least, float most) {
    return random(count, [=](std::uint64_t bits) {
        return least + (most - least) * (static_cast<float>(static_cast<int>(bits >> 40)) * 0x1p-24F);
    });
}

HostArray<int> Problem::random_ints(Index count) {
    return random(count, [](std::uint64_t bits) { return static_cast<int>(bits >> 33) - (1 << 30); });
}

void Problem::reference(const std::function<void()>& compute) {
    const auto time = [&] {
        const auto start = std::chrono::steady_clock::now();
        compute();
        return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
    };
    // A short first run mostly times the waking of threads and caches.
    constexpr double short_ms = 50;
    reference_ms = time();
    if (reference_ms < short_ms) {
        reference_ms = std::min({reference_ms, time(), time()});
    }
}

void Problem::add_kernel(const std::string& name, int block, const std::function<Work(int block)>& prepare) {
    variants.push_back({name, std::min(block, device.facts().max_block), prepare});
}

void Problem::add_library(const std::string& name, const std::function<Work(Libraries&)>& prepare) {
    if (Libraries* libraries = device.libraries()) {
        variants.push_back({name, 0, [=](int /*block*/) { return prepare(*libraries); }});
    }
}

} // namespace gpu_bench
