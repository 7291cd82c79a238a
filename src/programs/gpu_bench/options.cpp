#include "gpu_bench/options.hpp"

#include "common/flags.hpp"
#include "common/table.hpp"
#include "gpu_bench/backends.hpp"
#include "gpu_bench/problems/catalogue.hpp"

namespace gpu_bench {
namespace {

constexpr int warp = 32;

template <typename T>
void settle(std::optional<T>& given, const std::optional<T>& usual, const std::string& flag, const Kernel& kernel) {
    if (given && !usual) {
        throw std::invalid_argument(kernel.name + " takes no " + flag);
    }
    given = given ? given : usual;
}

void complete(Options& options, std::optional<Index> size) {
    const Kernel& kernel = find_kernel(options.kernel);
    options.size = size.value_or(kernel.size);
    settle(options.mask, kernel.mask, "--mask", kernel);
    settle(options.keep_percent, kernel.keep_percent, "--keep", kernel);
    if (kernel.needs_cuda && options.backend == "opencl") {
        throw std::invalid_argument(kernel.name + " runs on --backend cuda only");
    }
    if (options.backend.empty()) {
        options.backend = kernel.needs_cuda ? "cuda" : default_backend();
    }
    if (options.block.value_or(0) % warp != 0) {
        throw std::invalid_argument("--block takes whole warps: a multiple of " + std::to_string(warp));
    }
}

} // namespace

Options parse_options(int argc, char** argv) {
    std::vector<std::string> names{"query"};
    std::vector<table::Row> summaries{{"  query", "Lists the devices and their limits"}};
    for (const Kernel& kernel : catalogue()) {
        names.push_back(kernel.name);
        summaries.push_back({"  " + kernel.name, kernel.summary + (kernel.needs_cuda ? " (CUDA only)" : "")});
    }

    Options options;
    std::optional<Index> size;
    CLI::App app{"Runs a GPU kernel on random data, checks every run against the CPU, and times it.", "gpu-bench"};
    app.footer("Kernels:\n" + table::text(summaries) + "\nExample: gpu-bench erosion --mask 255 --variant all");
    app.add_option("KERNEL", options.kernel, "One of those below")
        ->required()
        ->transform(CLI::IsMember(names, CLI::ignore_case).description(""));
    app.add_option("--backend", options.backend, "By default " + default_backend())
        ->transform(CLI::IsMember({"cuda", "opencl"}, CLI::ignore_case));
    flags::add_integer(app, "--device", options.device, 0, 1023, "Its number in query (the first GPU)");
    flags::add_size(app, size, "a number of elements", {""}, "Elements (64M), or the side of a matrix");
    flags::add_integer(app, "--runs", options.runs, 1, 1000000, "Timed runs, after one to warm up (20)");
    flags::add_integer(app, "--seed", options.seed, std::uint64_t{0}, UINT64_MAX, "Of the random data (1)");
    app.add_option("--variant", options.variants, "Other versions of the kernel, with commas between them, or all")
        ->type_name("NAME")
        ->delimiter(',')
        ->allow_extra_args(false);
    auto* block = flags::add_integer(app, "--block", options.block, warp, 1024, "Threads in a block");
    app.add_flag("--tune", options.tune, "Try the block sizes, and print a row for each")->excludes(block);
    flags::add_integer(app, "--mask", options.mask, Index{1}, INT64_MAX, "Of erosion: the length of the window (31)");
    flags::add_integer(app, "--keep", options.keep_percent, 0, 100,
                       "Of compact (10) and black-scholes (100): the percentage that is kept");
    app.add_flag("--json", options.json, "Print a JSON object for each row");
    options.help = flags::parse(app, argc, argv);
    if (!options.help && options.kernel != "query") {
        complete(options, size);
    }
    return options;
}

} // namespace gpu_bench
