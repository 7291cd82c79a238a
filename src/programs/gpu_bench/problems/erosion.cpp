#include "gpu_bench/launches.hpp"
#include "gpu_bench/problem.hpp"
#include "gpu_bench/problems/catalogue.hpp"

#include <deque>

namespace gpu_bench {
namespace {

/// The elements from i - before to i + after.
struct Window {
    Index before;
    Index after;

    /// An even mask reaches further back than ahead, as in SciPy.
    static Window of_mask(Index mask) { return {mask / 2, (mask - 1) / 2}; }

    Index mask() const { return before + 1 + after; }
    Window within(Window other) const { return {std::min(before, other.before), std::min(after, other.after)}; }
};

/// Repeating the ends of the array changes no minimum, so the window is simply cut off there.
void erode(const HostArray<float>& in, const HostArray<float>& out, Index n, Window window) {
    in_parallel(n, [&](Index begin, Index end) {
        // The elements of the window with no smaller one after them. The first is the least.
        std::deque<Index> candidates;
        Index next = std::max<Index>(begin - window.before, 0);
        for (Index i = begin; i < end; ++i) {
            for (; next < n && next <= i + window.after; ++next) {
                while (!candidates.empty() && in[candidates.back()] >= in[next]) {
                    candidates.pop_back();
                }
                candidates.push_back(next);
            }
            if (candidates.front() < i - window.before) {
                candidates.pop_front();
            }
            out[i] = in[candidates.front()];
        }
    });
}

struct Erosion {
    Device& device;
    Buffer in;
    Buffer out;
    Index n;
    Window window;

    /// One pass of a kernel for a mask of up to `longest`, then passes that double the window until it is whole.
    template <typename FirstPass>
    Work passes(int block, Index longest, FirstPass first_pass) const {
        std::vector<Window> windows{window.within(Window::of_mask(longest))};
        while (windows.back().mask() < window.mask()) {
            windows.push_back(window.within(Window::of_mask(2 * windows.back().mask())));
        }
        // The passes write to two buffers in turn, and the last must write to `out`.
        const Buffer spare = device.allocate(windows.size() > 1 ? out.bytes : 0);
        const auto target = [&](std::size_t pass) { return (windows.size() - pass) % 2 == 1 ? out : spare; };
        std::vector<Work> steps{
            first_pass(target(0), static_cast<int>(windows[0].before), static_cast<int>(windows[0].mask()))};
        for (std::size_t pass = 1; pass < windows.size(); ++pass) {
            const Index back = windows[pass].before - windows[pass - 1].before;
            const Index ahead = windows[pass].after - windows[pass - 1].after;
            steps.push_back(
                device.kernel("join_windows", grid_over(n, block), {target(pass - 1), target(pass), n, back, ahead}));
        }
        return in_order(steps);
    }

    /// Bounds the time of the plain kernels, which grows with the mask, and fits any device's shared memory.
    static constexpr Index longest_plain = 4096;

    Work global(int block) const {
        return passes(block, longest_plain, [&](const Buffer& to, int before, int mask) {
            return device.kernel("erode_global", grid_over(n, block), {in, to, n, before, mask});
        });
    }

    Work local(int block) const {
        return passes(block, longest_plain, [&](const Buffer& to, int before, int mask) {
            return device.kernel("erode_local", {divide_up(n, block), block, (block + mask - 1) * 4},
                                 {in, to, n, before, mask});
        });
    }

    Work tuned(int block) const {
        const int tile = block * erosion_run;
        return passes(block, tile * 2 / 3, [&](const Buffer& to, int before, int mask) {
            // The last thread at work reads on to the end of its run's last window. Whole lines keep stores aligned.
            constexpr int line = 32;
            const int per_block = (tile - (mask - 1) - (erosion_run - 1)) / line * line;
            return device.kernel("erode_tuned", {divide_up(n, per_block), block, (tile + 2 * block) * 4},
                                 {in, to, n, before, mask, per_block});
        });
    }
};

} // namespace

void pose_erosion(Problem& problem) {
    const Index n = problem.size;
    const Window window = Window::of_mask(*problem.options.mask).within({n, n});
    const auto floats = problem.random_floats(n);
    const HostArray<float> eroded(n);
    problem.reference([&] { erode(floats, eroded, n, window); });

    const Erosion erosion{problem.device, problem.upload(floats), problem.expect(eroded), n, window};
    problem.bytes = erosion.in.bytes + erosion.out.bytes;
    problem.add_kernel("tuned", 384, [=](int block) { return erosion.tuned(block); });
    problem.add_kernel("local", usual_block, [=](int block) { return erosion.local(block); });
    problem.add_kernel("global", usual_block, [=](int block) { return erosion.global(block); });
}

} // namespace gpu_bench
