#include "gpu_bench/host.hpp"

#ifdef _OPENMP
#include <omp.h>
#endif

namespace gpu_bench {

int host_threads() {
#ifdef _OPENMP
    return omp_get_max_threads();
#else
    return 1;
#endif
}

void in_parallel(Index count, const std::function<void(Index begin, Index end)>& range, Index steps_each) {
    constexpr Index worth_threads = 1 << 16;
    const int parts = count * steps_each < worth_threads ? 1 : host_threads();
#ifdef _OPENMP
#pragma omp parallel for if (parts > 1)
#endif
    for (int part = 0; part < parts; ++part) {
        range(count * part / parts, count * (part + 1) / parts);
    }
}

} // namespace gpu_bench
