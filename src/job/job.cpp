#include "job/job.hpp"

namespace jobkit {

Position Job::origin(const std::string& key) const {
    const auto found = origins.find(key);
    return found == origins.end() ? Position{} : found->second;
}

std::int64_t Job::points() const {
    std::int64_t product = 1;
    for (const SweepAxis& axis : sweep) {
        // Stops just past the limit, so that it cannot overflow.
        product = std::min(product * std::ssize(axis.values), most_sweep_points + 1);
    }
    return product;
}

Strings Job::values_at(std::int64_t point) const {
    Strings values(sweep.size());
    for (std::size_t axis = sweep.size(); axis-- > 0; point /= std::ssize(sweep[axis].values)) {
        values[axis] = sweep[axis].values[point % std::ssize(sweep[axis].values)];
    }
    return values;
}

std::int64_t Job::points_per_shape() const {
    std::int64_t count = points();
    for (const SweepAxis& axis : sweep) {
        count /= axis.is_shape() ? std::ssize(axis.values) : 1;
    }
    return count;
}

} // namespace jobkit
