#include "common/gpu.hpp"
#include "gpu_bench/cuda/cuda.hpp"

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <cublas_v2.h>
#include <thrust/execution_policy.h>
#include <thrust/scatter.h>
#include <thrust/transform.h>

#include <climits>

namespace gpu_bench {
namespace {

#if THRUST_VERSION >= 101600
const auto& on_device = thrust::cuda::par_nosync;
#else
const auto& on_device = thrust::cuda::par;
#endif

template <typename T>
T* data(const Buffer& buffer) {
    return static_cast<T*>(buffer.handle.get());
}

/// Every input has elements of four bytes.
Index elements(const Buffer& buffer) {
    return buffer.bytes / 4;
}

auto cub_elements(const Buffer& buffer) {
#if CUB_VERSION >= 200800
    return elements(buffer);
#else
    if (elements(buffer) > INT_MAX) {
        throw std::runtime_error("this toolkit's CUB counts in 32 bits. Build with CUDA 12.9 or later for that size");
    }
    return static_cast<int>(elements(buffer));
#endif
}

void check(cublasStatus_t status) {
    if (status != CUBLAS_STATUS_SUCCESS) {
        throw std::runtime_error("cuBLAS failed with status " + std::to_string(status));
    }
}

struct Below {
    float limit;
    __device__ bool operator()(float value) const { return value < limit; }
};

class CudaLibraries final : public Libraries {
  public:
    explicit CudaLibraries(Device& device) : device_(device) {}

    Work add(const Buffer& a, const Buffer& b, const Buffer& sum) override {
        return [=] {
#if THRUST_VERSION >= 300000
            const cuda::std::plus<int> plus;
#else
            const thrust::plus<int> plus;
#endif
            thrust::transform(on_device, data<int>(a), data<int>(a) + elements(a), data<int>(b), data<int>(sum), plus);
        };
    }

    Work reduce(const Buffer& in, const Buffer& total) override {
        return with_scratch([=](void* scratch, std::size_t& bytes) {
            return cub::DeviceReduce::Sum(scratch, bytes, data<int>(in), data<Index>(total), cub_elements(in));
        });
    }

    Work scan(const Buffer& in, const Buffer& out) override {
        return with_scratch([=](void* scratch, std::size_t& bytes) {
            return cub::DeviceScan::InclusiveSum(scratch, bytes, data<unsigned>(in), data<unsigned>(out),
                                                 cub_elements(in));
        });
    }

    Work compact(const Buffer& in, float limit, const Buffer& out, const Buffer& count) override {
        return with_scratch([=](void* scratch, std::size_t& bytes) {
            return cub::DeviceSelect::If(scratch, bytes, data<float>(in), data<float>(out), data<Index>(count),
                                         cub_elements(in), Below{limit});
        });
    }

    Work scatter(const Buffer& in, const Buffer& places, const Buffer& out) override {
        return [=] {
            thrust::scatter(on_device, data<int>(in), data<int>(in) + elements(in), data<Index>(places),
                            data<int>(out));
        };
    }

    // cuBLAS stores by columns, so it sees each matrix transposed.
    Work matvec(const Buffer& a, const Buffer& x, const Buffer& y, int side) override {
        return [=, handle = make_cublas()] {
            check(cublasSgemv(handle.get(), CUBLAS_OP_T, side, side, &one, data<float>(a), std::max(side, 1),
                              data<float>(x), 1, &zero, data<float>(y), 1));
        };
    }

    Work matmul(const Buffer& a, const Buffer& b, const Buffer& c, int side) override {
        return [=, handle = make_cublas()] {
            const int stride = std::max(side, 1);
            check(cublasSgemm(handle.get(), CUBLAS_OP_N, CUBLAS_OP_N, side, side, side, &one, data<float>(b), stride,
                              data<float>(a), stride, &zero, data<float>(c), stride));
        };
    }

  private:
    static constexpr float zero = 0;
    static constexpr float one = 1;

    static std::shared_ptr<cublasContext> make_cublas() {
        cublasHandle_t handle = nullptr;
        check(cublasCreate(&handle));
        return {handle, cublasDestroy};
    }

    /// Called without scratch memory, a CUB algorithm only says how much it needs.
    Work with_scratch(const std::function<cudaError_t(void*, std::size_t&)>& algorithm) {
        std::size_t needed = 0;
        gpu::check(algorithm(nullptr, needed));
        return [=, scratch = device_.allocate(static_cast<Index>(needed))] {
            std::size_t bytes = needed;
            gpu::check(algorithm(scratch.handle.get(), bytes));
        };
    }

    Device& device_;
};

} // namespace

std::unique_ptr<Libraries> make_cuda_libraries(Device& device) {
    return std::make_unique<CudaLibraries>(device);
}

} // namespace gpu_bench
