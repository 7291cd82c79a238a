// Square matrices of floats, stored by rows. The references sum in double precision.

#include "gpu_bench/launches.hpp"
#include "gpu_bench/problem.hpp"
#include "gpu_bench/problems/catalogue.hpp"

#include <cfloat>
#include <numeric>

namespace gpu_bench {
namespace {

/// For a float sum of that many products of numbers from -1 to 1, in any order. A lost product is worth about 0.25.
double tolerance(Index terms) {
    return 4 * double{FLT_EPSILON} * static_cast<double>(terms);
}

} // namespace

void pose_matvec(Problem& problem) {
    const Index n = problem.size;
    const auto matrix = problem.random_floats(n * n);
    const auto vector = problem.random_floats(n);
    const HostArray<float> product(n);
    const auto one_row = [&](Index row) {
        product[row] = static_cast<float>(std::inner_product(vector.begin(), vector.end(), &matrix[row * n], 0.0));
    };
    problem.reference([&] { for_each_index(n, one_row, n); });

    const auto side = static_cast<int>(n);
    const Buffer a = problem.upload(matrix);
    const Buffer x = problem.upload(vector);
    const Buffer y = problem.expect(product, tolerance(n));
    problem.bytes = a.bytes + x.bytes + y.bytes;
    problem.flops = 2 * static_cast<double>(n * n);
    problem.add_kernel("kernel", usual_block, [=, &problem](int block) {
        const Grid grid{divide_up(n, matvec_rows), block, block * matvec_rows * 4};
        return problem.device.kernel("matvec", grid, {a, x, y, side});
    });
    problem.add_library("cublas", [=](Libraries& libraries) { return libraries.matvec(a, x, y, side); });
}

void pose_matmul(Problem& problem) {
    const Index n = problem.size;
    const auto left = problem.random_floats(n * n);
    const auto right = problem.random_floats(n * n);
    const HostArray<float> product(n * n);
    const auto one_row = [&](Index row) {
        std::vector<double> sums(n);
        for (Index k = 0; k < n; ++k) {
            const double factor = left[row * n + k];
            for (Index column = 0; column < n; ++column) {
                sums[column] += factor * right[k * n + column];
            }
        }
        std::copy(sums.begin(), sums.end(), &product[row * n]);
    };
    problem.reference([&] { for_each_index(n, one_row, n * n); });

    const auto side = static_cast<int>(n);
    const Buffer a = problem.upload(left);
    const Buffer b = problem.upload(right);
    const Buffer c = problem.expect(product, tolerance(n));
    problem.bytes = a.bytes + b.bytes + c.bytes;
    problem.flops = 2 * static_cast<double>(n * n) * side;
    problem.add_library("cublas", [=](Libraries& libraries) { return libraries.matmul(a, b, c, side); });
    problem.add_kernel("tiled", usual_block, [=, &problem](int block) {
        const int height = block / matmul_lanes * matmul_rows;
        const Grid grid{divide_up(n, height) * divide_up(n, matmul_width), block,
                        (height + matmul_width) * matmul_depth * 4};
        return problem.device.kernel("matmul", grid, {a, b, c, side});
    });
}

} // namespace gpu_bench
