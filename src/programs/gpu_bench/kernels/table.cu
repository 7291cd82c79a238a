#include "gpu_bench/cuda/cuda.hpp"
#include "gpu_bench/kernels/shapes.hpp"

#include <map>

namespace {

#include "gpu_bench/kernels/dialect.cuh"

#include "gpu_bench/kernels/black_scholes.cuh"
#include "gpu_bench/kernels/elementwise.cuh"
#include "gpu_bench/kernels/erosion.cuh"
#include "gpu_bench/kernels/matmul.cuh"
#include "gpu_bench/kernels/matvec.cuh"
#include "gpu_bench/kernels/reduce.cuh"

} // namespace

#define NAMED(kernel)                                                                                                  \
    { #kernel, reinterpret_cast < const void*>(kernel) }

const void* gpu_bench::cuda_kernel(const std::string& name) {
    static const std::map<std::string, const void*> kernels{
        NAMED(copy_floats), NAMED(add_ints),  NAMED(sum_ints),       NAMED(sum_weighted),
        NAMED(matvec),      NAMED(matmul),    NAMED(erode_global),   NAMED(erode_local),
        NAMED(erode_tuned), NAMED(price_all), NAMED(price_expiring), NAMED(join_windows)};
    return kernels.at(name);
}
