#include "gpu_bench/backends.hpp"
#include "gpu_bench/report.hpp"

#include <iostream>

namespace gpu_bench {
namespace {

void complain(const std::string& message) {
    std::cerr << "gpu-bench: " + message + "\n";
}

/// Succeeds if any device is found.
bool query(const Options& options) {
    bool found = false;
    for (const std::string backend : {"cuda", "opencl"}) {
        if (!options.backend.empty() && options.backend != backend) {
            continue;
        }
        try {
            const std::vector<Record> devices = find_backend(backend).describe();
            require_device(options.device, devices.size());
            int number = 0;
            for (Record device : devices) {
                device.insert(device.begin(), {{"backend", backend}, {"number", whole(number)}});
                std::cout << (options.device < 0 || options.device == number ? report(device, options.json) : "");
                ++number;
            }
            found = true;
        } catch (const std::runtime_error& error) {
            complain(backend + ": " + error.what());
        }
    }
    return found;
}

/// Succeeds if every answer is right.
bool benchmark(const Options& options) {
    const std::unique_ptr<Device> device = find_backend(options.backend).open(options.device);
    const Measurement measurement = measure(*device, options);
    std::cout << report(measurement, device->facts(), options) << std::flush;
    bool all_right = true;
    for (const Result& result : measurement.results) {
        if (!result.mistake.empty()) {
            complain("wrong answer from " + options.kernel + " (" + result.variant + ") on " + device->facts().name +
                     ": " + result.mistake);
            all_right = false;
        }
    }
    return all_right;
}

bool run(const Options& options) {
    if (options.help) {
        std::cout << *options.help;
        return true;
    }
    return options.kernel == "query" ? query(options) : benchmark(options);
}

} // namespace
} // namespace gpu_bench

int main(int argc, char** argv) {
    try {
        const bool succeeded = gpu_bench::run(gpu_bench::parse_options(argc, argv));
        if (!(std::cout << std::flush)) {
            throw std::runtime_error("cannot write to standard output");
        }
        return succeeded ? 0 : 1;
    } catch (const std::invalid_argument& error) {
        gpu_bench::complain(error.what());
        return 2;
    } catch (const std::bad_alloc&) {
        gpu_bench::complain("the host is out of memory. Choose a smaller --size, or give the job more memory");
    } catch (const std::exception& error) {
        gpu_bench::complain(error.what());
    }
    return 1;
}
