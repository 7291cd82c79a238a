#include "base/ranges.hpp"

#include "base/text.hpp"

#include <algorithm>
#include <numeric>

namespace jobkit {

Indices first_indices(std::int64_t count) {
    Indices indices(count);
    std::iota(indices.begin(), indices.end(), 0);
    return indices;
}

std::string ranges_text(const Indices& indices) {
    Strings ranges;
    for (std::size_t first = 0, last = 0; first < indices.size(); first = ++last) {
        while (last + 1 < indices.size() && indices[last + 1] == indices[last] + 1) {
            ++last;
        }
        ranges.push_back(std::to_string(indices[first]) + (last > first ? "-" + std::to_string(indices[last]) : ""));
    }
    return join(ranges, ",");
}

Indices parse_ranges(std::string_view text) {
    // Slurm's own ceiling.
    constexpr std::int64_t most = 4'000'001;
    Indices indices;
    for (const std::string& range : fields(cut(text, "%").before, "[],")) {
        const Cut stepped = cut(range, ":");
        const Cut ends = cut(stepped.before, "-");
        const std::int64_t first = to_integer(ends.before).value_or(-1);
        const std::int64_t last = ends.found ? to_integer(ends.after).value_or(-1) : first;
        const std::int64_t step = stepped.found ? to_integer(stepped.after).value_or(0) : 1;
        if (first < 0 || last < first || step < 1 || (last - first) / step >= most - std::ssize(indices)) {
            return {};
        }
        for (std::int64_t taken = 0; taken <= (last - first) / step; ++taken) {
            indices.push_back(first + taken * step);
        }
    }
    std::ranges::sort(indices);
    indices.erase(std::ranges::unique(indices).begin(), indices.end());
    return indices;
}

} // namespace jobkit
