#include "gpu_bench/driver.hpp"

#include "common/table.hpp"
#include "gpu_bench/checker.hpp"
#include "gpu_bench/launches.hpp"
#include "gpu_bench/problems/catalogue.hpp"

#include <unistd.h>

#include <cmath>

namespace gpu_bench {
namespace {

constexpr int tuning_blocks[] = {32, 64, 128, 192, 256, 384, 512, 768, 1024};

/// Before any time goes into making data. The host holds as much as the device.
void require_memory(const Device& device, const Kernel& kernel, Index size) {
    const double needed = kernel.bytes_per_element * std::pow(static_cast<double>(size), kernel.dimensions);
    const auto require = [&](Index available, const std::string& where) {
        if (needed > static_cast<double>(available)) {
            throw std::runtime_error(kernel.name + " --size " + std::to_string(size) + " needs " +
                                     table::fixed(needed / 1e9, 1) + " GB of memory, and " + where + " has " +
                                     table::fixed(static_cast<double>(available) / 1e9, 1) +
                                     " GB. Choose a smaller --size");
        }
    };
    require(device.facts().free_bytes, device.facts().name);
    require(::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE), "the host");
}

std::vector<Variant> named_variants(const std::vector<Variant>& offered, const std::string& name) {
    std::string names;
    for (const Variant& variant : offered) {
        if (variant.name == name) {
            return {variant};
        }
        names += variant.name + ", ";
    }
    if (name != "all") {
        throw std::invalid_argument("there is no variant '" + name + "' here. Choose " + names + "or all");
    }
    return offered;
}

std::vector<Variant> chosen_variants(const std::vector<Variant>& offered, const Options& options) {
    std::vector<Variant> chosen;
    for (const std::string& name : options.variants) {
        const std::vector<Variant> named = named_variants(offered, name);
        chosen.insert(chosen.end(), named.begin(), named.end());
    }
    const std::vector<Variant>& candidates = chosen.empty() ? offered : chosen;
    const auto first = std::find_if(candidates.begin(), candidates.end(), [&](const Variant& variant) {
        return variant.block > 0 || (!options.tune && !options.block);
    });
    if (first == candidates.end()) {
        throw std::invalid_argument("--block and --tune do not apply here: a library chooses the blocks");
    }
    return chosen.empty() ? std::vector<Variant>{*first} : chosen;
}

std::vector<int> chosen_blocks(const Variant& variant, const Options& options) {
    if (variant.block == 0) {
        return {0};
    }
    if (options.tune) {
        return {std::begin(tuning_blocks), std::end(tuning_blocks)};
    }
    return {options.block.value_or(variant.block)};
}

Timing summary(std::vector<double> times) {
    std::sort(times.begin(), times.end());
    const std::size_t last = times.size() - 1;
    const double median = (times[last / 2] + times[(last + 1) / 2]) / 2;
    return {times[0], median, median > 0 ? (times[last - last / 4] - times[last / 4]) / median : 0};
}

struct Contender {
    Result result;
    Checker checker;
    Work work = {};
    std::vector<double> times = {};

    double run(Device& device) {
        checker.poison();
        const double milliseconds = device.milliseconds(work);
        result.mistake = checker.mistake();
        return milliseconds;
    }
};

std::vector<Result> run_variants(const Problem& problem) {
    Device& device = problem.device;
    std::vector<Contender> contenders;
    for (const Variant& variant : chosen_variants(problem.variants, problem.options)) {
        for (const int block : chosen_blocks(variant, problem.options)) {
            Contender& contender = contenders.emplace_back(Contender{
                {variant.name, block, variant.bytes.value_or(problem.bytes)}, Checker(device, problem.outputs)});
            try {
                contender.work = variant.prepare(block);
                contender.run(device);
            } catch (const BlockTooLarge&) {
                if (!problem.options.tune) {
                    throw;
                }
                contender.work = nullptr;
            }
        }
    }
    // They take turns, so that a busy spell slows all alike.
    for (int round = 0; round < problem.options.runs; ++round) {
        for (Contender& contender : contenders) {
            if (contender.work && contender.result.mistake.empty()) {
                contender.times.push_back(contender.run(device));
            }
        }
    }
    std::vector<Result> results;
    for (const Contender& contender : contenders) {
        Result& result = results.emplace_back(contender.result);
        result.checksum = contender.checker.checksum();
        if (contender.work && result.mistake.empty()) {
            result.timing = summary(contender.times);
        }
    }
    return results;
}

/// The faster of the driver's copy and the copy kernel, timed as the variants are.
double copy_gb_per_s(Device& device, Index traffic, int runs) {
    // Beyond this the speed stays the same, and OpenCL may refuse the buffers.
    const Index most = std::min(Index{1} << 31, device.facts().free_bytes / 8);
    const Buffer from = device.allocate(std::min(traffic / 2, most) / 4 * 4);
    const Buffer to = device.allocate(from.bytes);
    device.poison(from);
    double best = 0;
    for (const Work& copy : {Work([&] { device.copy(from, to); }),
                             copy_floats(device, from, to, std::min(usual_block, device.facts().max_block))}) {
        copy();
        std::vector<double> times(runs);
        for (double& time : times) {
            device.poison(to);
            time = device.milliseconds(copy);
        }
        best = std::max(best, giga_per_s(2 * static_cast<double>(from.bytes), summary(times).median_ms));
    }
    return best;
}

} // namespace

Measurement measure(Device& device, const Options& options) {
    const Kernel& kernel = find_kernel(options.kernel);
    require_memory(device, kernel, options.size);
    Measurement measurement;
    Index traffic = 0;
    {
        // Its memory is free again before the copy needs some.
        Problem problem(device, options);
        kernel.pose(problem);
        measurement = {run_variants(problem), problem.flops, problem.reference_ms};
        traffic = problem.bytes;
    }
    measurement.copy_gb_per_s = copy_gb_per_s(device, traffic, options.runs);
    return measurement;
}

} // namespace gpu_bench
