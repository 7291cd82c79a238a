#include "count3s/options.hpp"

#include "common/flags.hpp"

namespace count3s {

Options parse_options(int argc, char** argv) {
    Options options;
    CLI::App app{"Counts how often a value occurs, with MPI ranks, threads and SIMD, or with one GPU a rank.",
                 "count3s"};
    app.footer("Example: mpirun -n 4 count3s --size 1G --type i32");
    auto* file = app.add_option_function<std::string>(
        "FILE", [&](const std::string& path) { options.file = path; },
        "Raw items, a .npy array or text. Without it, random digits are generated");
    app.add_option_function<std::string>(
           "--type", [&](const std::string& name) { options.type = ItemType::named(name); },
           "Of the items. Generated data is u8 unless given")
        ->transform(CLI::IsMember({"u8", "i32", "text"}, CLI::ignore_case));
    flags::add_size(app, options.size, "bytes", {"", "b", "ib"}, "To generate, over all ranks (256M)")->excludes(file);
    flags::add_integer(app, "--value", options.value, INT64_MIN, INT64_MAX, "What to count (3)");
    flags::add_integer(app, "--seed", options.seed, std::uint64_t{0}, UINT64_MAX, "Of the generated data (1)")
        ->excludes(file);
    flags::add_integer(app, "--threads", options.threads, 1, 4096, "For each rank (the CPUs that the rank was given)");
    app.add_option("--device", options.device, "Where to count (cpu)")
        ->transform(CLI::IsMember({"cpu", "gpu"}, CLI::ignore_case));
    flags::add_integer(app, "--repeat", options.repeat, 1, 1000000, "Count this often and report the median time (1)");
    app.add_flag("--json", options.json, "Print one JSON object");
    options.help = flags::parse(app, argc, argv);
    if (!options.file && options.type && options.type->kind == ItemType::Kind::text) {
        throw std::invalid_argument("--type text needs a FILE");
    }
    return options;
}

} // namespace count3s
