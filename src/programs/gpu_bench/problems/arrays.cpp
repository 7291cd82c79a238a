// The problems that make one pass over arrays.

#include "gpu_bench/launches.hpp"
#include "gpu_bench/problem.hpp"
#include "gpu_bench/problems/catalogue.hpp"

#include <atomic>
#include <numeric>

namespace gpu_bench {
namespace {

/// Place i of a random permutation of 0 to n - 1. Unlike a shuffle, it needs no other place.
Index shuffled(Index i, Index n, std::uint64_t seed) {
    const int bits = 64 - __builtin_clzll(n);
    const std::uint64_t all = (std::uint64_t{1} << bits) - 1;
    auto place = static_cast<std::uint64_t>(i);
    // Each step is one to one on numbers of that many bits, so repeating until in range is one to one as well.
    do {
        for (std::uint64_t round = 0; round < 3; ++round) {
            const std::uint64_t key = split_mix(seed, round);
            place = (place * (key | 1) + (key >> 24)) & all;
            place ^= place >> (bits / 2 + 1);
        }
    } while (place >= static_cast<std::uint64_t>(n));
    return static_cast<Index>(place);
}

} // namespace

void pose_copy(Problem& problem) {
    Device& device = problem.device;
    const auto floats = problem.random_floats(problem.size);
    const HostArray<float> copied(problem.size);
    problem.reference([&] { for_each_index(problem.size, [&](Index i) { copied[i] = floats[i]; }); });

    const Buffer in = problem.upload(floats);
    const Buffer out = problem.expect(copied);
    problem.bytes = in.bytes + out.bytes;
    problem.add_kernel("kernel", usual_block, [=, &device](int block) { return copy_floats(device, in, out, block); });
    const auto by_driver = [=, &device](int /*block*/) -> Work { return [=, &device] { device.copy(in, out); }; };
    const auto from_pinned = [=, &device](int /*block*/) -> Work {
        const std::shared_ptr<void> pinned = device.allocate_pinned(in.bytes);
        std::copy(floats.begin(), floats.end(), static_cast<float*>(pinned.get()));
        return [=, &device] { device.upload(pinned.get(), out); };
    };
    const auto from_pageable = [=, &device](int /*block*/) -> Work {
        return [=, &device] { device.upload(floats.begin(), out); };
    };
    problem.variants.push_back({"memcpy", 0, by_driver});
    problem.variants.push_back({"from-host", 0, from_pinned, in.bytes});
    problem.variants.push_back({"from-pageable", 0, from_pageable, in.bytes});
}

void pose_add(Problem& problem) {
    const Index n = problem.size;
    const auto first = problem.random_ints(n);
    const auto second = problem.random_ints(n);
    const HostArray<int> sums(n);
    problem.reference([&] { for_each_index(n, [&](Index i) { sums[i] = first[i] + second[i]; }); });

    const Buffer a = problem.upload(first);
    const Buffer b = problem.upload(second);
    const Buffer sum = problem.expect(sums);
    problem.bytes = a.bytes + b.bytes + sum.bytes;
    problem.add_kernel("kernel", usual_block, [=, &problem](int block) {
        return problem.device.kernel("add_ints", grid_over(n, block, quad), {a, b, sum, n});
    });
    problem.add_library("thrust", [=](Libraries& libraries) { return libraries.add(a, b, sum); });
}

void pose_reduce(Problem& problem) {
    const auto ints = problem.random_ints(problem.size);
    const HostArray<Index> sum(1);
    problem.reference([&] {
        std::atomic<Index> of_parts{0};
        in_parallel(problem.size, [&](Index begin, Index end) {
            of_parts += std::accumulate(ints.begin() + begin, ints.begin() + end, Index{0});
        });
        sum[0] = of_parts;
    });

    const Buffer in = problem.upload(ints);
    const Buffer total = problem.expect(sum);
    problem.bytes = in.bytes;
    problem.add_kernel("kernel", usual_block, [=, &problem](int block) {
        return sum_with("sum_ints", problem.device, in, problem.size, total, block);
    });
    problem.add_library("cub", [=](Libraries& libraries) { return libraries.reduce(in, total); });
}

void pose_scan(Problem& problem) {
    // Unsigned, so that the sums may wrap around.
    const auto words = problem.random(problem.size, [](std::uint64_t bits) { return static_cast<unsigned>(bits); });
    const HostArray<unsigned> sums(problem.size);
    problem.reference([&] { std::partial_sum(words.begin(), words.end(), sums.begin()); });

    const Buffer in = problem.upload(words);
    const Buffer out = problem.expect(sums);
    problem.bytes = in.bytes + out.bytes;
    problem.add_library("cub", [=](Libraries& libraries) { return libraries.scan(in, out); });
}

void pose_compact(Problem& problem) {
    const auto floats = problem.random_floats(problem.size, 0, 1);
    const float limit = static_cast<float>(*problem.options.keep_percent) / 100;
    const HostArray<float> kept(problem.size);
    const HostArray<Index> number(1);
    problem.reference([&] {
        const auto is_kept = [=](float value) { return value < limit; };
        number[0] = std::copy_if(floats.begin(), floats.end(), kept.begin(), is_kept) - kept.begin();
    });

    const Buffer in = problem.upload(floats);
    const Buffer out = problem.expect(kept.first(number[0]), 0, in.bytes);
    const Buffer count = problem.expect(number);
    problem.bytes = in.bytes + kept.first(number[0]).bytes();
    problem.add_library("cub", [=](Libraries& libraries) { return libraries.compact(in, limit, out, count); });
}

void pose_scatter(Problem& problem) {
    const Index n = problem.size;
    const auto ints = problem.random_ints(n);
    const HostArray<Index> permutation(n, [&](Index i) { return shuffled(i, n, problem.options.seed); });
    const HostArray<int> scattered(n);
    problem.reference([&] { for_each_index(n, [&](Index i) { scattered[permutation[i]] = ints[i]; }); });

    const Buffer in = problem.upload(ints);
    const Buffer places = problem.upload(permutation);
    const Buffer out = problem.expect(scattered);
    problem.bytes = in.bytes + places.bytes + out.bytes;
    problem.add_library("thrust", [=](Libraries& libraries) { return libraries.scatter(in, places, out); });
}

} // namespace gpu_bench
