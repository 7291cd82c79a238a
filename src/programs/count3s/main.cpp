#include "common/world.hpp"
#include "count3s/counter.hpp"
#include "count3s/options.hpp"
#include "count3s/report.hpp"

#include <chrono>

namespace count3s {
namespace {

using parallel::World;

/// The most generated data that a rank holds at once.
constexpr std::uint64_t batch_bytes = std::uint64_t{1} << 30;

/// Counts each batch of a rank's share --repeat times, and keeps the total time of each repetition.
class Stopwatch {
  public:
    Stopwatch(const World& world, int repeat) : world_(world), seconds_(static_cast<std::size_t>(repeat)) {}

    std::uint64_t measure(const std::function<std::uint64_t()>& count) {
        std::optional<std::uint64_t> agreed;
        for (double& seconds : seconds_) {
            // Ranks leave each step together, so this spans the first start and the last end.
            const auto start = std::chrono::steady_clock::now();
            world_.together([&] {
                const std::uint64_t matches = count();
                if (agreed.value_or(matches) != matches) {
                    throw std::runtime_error("two counts of the same data differ");
                }
                agreed = matches;
            });
            seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
        }
        return agreed.value_or(0);
    }

    /// A repetition lasts as long as its slowest rank.
    double median_seconds() {
        world_.keep_largest(seconds_);
        std::sort(seconds_.begin(), seconds_.end());
        return seconds_[seconds_.size() / 2];
    }

  private:
    const World& world_;
    std::vector<double> seconds_;
};

Report count(const World& world, const Options& options) {
    std::optional<DataFile> file;
    std::unique_ptr<Counter> counter;
    ItemType type = options.type.value_or(ItemType{});
    world.together([&] {
        if (options.file) {
            type = file.emplace(*options.file, options.type).type();
        }
        const Needle needle = type.needle(options.value);
        counter = options.device == "gpu" ? make_gpu_counter(needle, world.rank_on_node())
                                          : make_cpu_counter(needle, options.threads.value_or(world.cpus()));
    });

    const Share all = file ? file->items() : Share{0, options.size / type.width * type.width};
    const Share mine = all.part(world.rank(), world.ranks());
    const std::uint64_t covered = world.sum(mine.size());
    world.together([&] {
        if (covered != all.size()) {
            throw std::runtime_error("the ranks see input of different sizes. Is the file on a shared file system?");
        }
    });

    Stopwatch stopwatch(world, options.repeat);
    std::uint64_t matches = 0;
    if (file) {
        matches = stopwatch.measure([&] { return counter->count_file(*file, mine); });
    } else {
        // Every rank takes as many steps as the first, whose share is the largest.
        const auto batches = static_cast<int>((all.part(0, world.ranks()).size() + batch_bytes - 1) / batch_bytes);
        for (int batch = 0; batch < batches; ++batch) {
            world.together([&] { counter->generate(mine.part(batch, batches), options.seed); });
            matches += stopwatch.measure([&] { return counter->count_generated(); });
        }
    }
    return {world.sum(matches), options.value,      type.name(),    all.size(),          world.nodes(),
            world.ranks(),      counter->threads(), options.device, counter->hardware(), stopwatch.median_seconds()};
}

} // namespace
} // namespace count3s

int main(int argc, char** argv) {
    const parallel::World world("count3s");
    try {
        world.require_joined();
        count3s::Options options;
        world.together([&] { options = count3s::parse_options(argc, argv); });
        if (options.help) {
            world.print(*options.help);
            return 0;
        }
        const count3s::Report report = count3s::count(world, options);
        world.print(options.json ? report.json() : report.text());
        return 0;
    } catch (const parallel::Stopped& stopped) {
        return stopped.exit_status;
    }
}
