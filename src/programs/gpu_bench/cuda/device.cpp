#include "common/gpu.hpp"
#include "gpu_bench/cuda/cuda.hpp"

#include <algorithm>

namespace gpu_bench {
namespace {

int attribute(cudaDeviceAttr which, int device) {
    int value = 0;
    gpu::check(cudaDeviceGetAttribute(&value, which, device));
    return value;
}

int device_count() {
    int count = 0;
    gpu::check(cudaGetDeviceCount(&count));
    gpu::check(count > 0 ? cudaSuccess : cudaErrorNoDevice);
    return count;
}

std::shared_ptr<CUevent_st> make_event() {
    cudaEvent_t event = nullptr;
    gpu::check(cudaEventCreate(&event));
    return {event, cudaEventDestroy};
}

DeviceFacts select(int number) {
    require_device(number, device_count());
    const std::string name = gpu::select(number);
    std::size_t free_bytes = 0;
    std::size_t total_bytes = 0;
    gpu::check(cudaMemGetInfo(&free_bytes, &total_bytes));
    return {name, "gpu", attribute(cudaDevAttrMultiProcessorCount, number), static_cast<Index>(free_bytes),
            attribute(cudaDevAttrMaxThreadsPerBlock, number)};
}

/// The bytes of an argument, as a kernel takes them.
struct Bits {
    std::uint64_t operator()(const Buffer& buffer) const { return (*this)(buffer.handle.get()); }

    template <typename T>
    std::uint64_t operator()(T value) const {
        std::uint64_t bits = 0;
        std::copy_n(reinterpret_cast<const char*>(&value), sizeof value, reinterpret_cast<char*>(&bits));
        return bits;
    }
};

class CudaDevice final : public Device {
  public:
    explicit CudaDevice(int number) : facts_(select(number)) {}

    const DeviceFacts& facts() const override { return facts_; }
    Libraries* libraries() override { return libraries_.get(); }

    Buffer allocate(Index bytes) override { return {gpu::allocate<char>(std::max<Index>(bytes, 1)), bytes}; }

    std::shared_ptr<void> allocate_pinned(Index bytes) override {
        return gpu::allocate_pinned(std::max<Index>(bytes, 1));
    }

    void upload(const void* from, const Buffer& to) override {
        gpu::check(cudaMemcpy(to.handle.get(), from, to.bytes, cudaMemcpyHostToDevice));
    }

    void download(const Buffer& from, Index offset, Index bytes, void* to) override {
        gpu::check(cudaMemcpy(to, static_cast<char*>(from.handle.get()) + offset, bytes, cudaMemcpyDeviceToHost));
    }

    void copy(const Buffer& from, const Buffer& to) override {
        gpu::check(cudaMemcpyAsync(to.handle.get(), from.handle.get(), from.bytes, cudaMemcpyDeviceToDevice));
    }

    void poison(const Buffer& buffer) override { gpu::check(cudaMemsetAsync(buffer.handle.get(), 0xFF, buffer.bytes)); }

    Work kernel(const std::string& name, Grid grid, const std::vector<Argument>& arguments) override {
        const void* function = cuda_kernel(name);
        cudaFuncAttributes limits{};
        gpu::check(cudaFuncGetAttributes(&limits, function));
        if (grid.threads > limits.maxThreadsPerBlock || grid.shared_bytes > limits.maxDynamicSharedSizeBytes) {
            throw BlockTooLarge(grid.threads);
        }
        return [=] {
            std::vector<std::uint64_t> values(arguments.size());
            std::vector<void*> addresses(arguments.size());
            for (std::size_t i = 0; i < arguments.size(); ++i) {
                values[i] = std::visit(Bits{}, arguments[i]);
                addresses[i] = &values[i];
            }
            if (grid.blocks > 0) {
                gpu::check(cudaLaunchKernel(function, static_cast<unsigned>(grid.blocks), grid.threads,
                                            addresses.data(), grid.shared_bytes, nullptr));
            }
        };
    }

    double milliseconds(const Work& work) override {
        gpu::check(cudaEventRecord(start_.get()));
        work();
        gpu::check(cudaEventRecord(stop_.get()));
        gpu::check(cudaEventSynchronize(stop_.get()));
        float elapsed = 0;
        gpu::check(cudaEventElapsedTime(&elapsed, start_.get(), stop_.get()));
        return elapsed;
    }

  private:
    DeviceFacts facts_;
    std::shared_ptr<CUevent_st> start_ = make_event();
    std::shared_ptr<CUevent_st> stop_ = make_event();
    std::unique_ptr<Libraries> libraries_ = make_cuda_libraries(*this);
};

Value supports_rdma([[maybe_unused]] int device) {
#if CUDART_VERSION >= 11030
    int supported = 0;
    if (cudaDeviceGetAttribute(&supported, cudaDevAttrGPUDirectRDMASupported, device) == cudaSuccess) {
        return supported != 0;
    }
#endif
    return {};
}

int reachable_peers(int device) {
    int peers = 0;
    for (int other = 0; other < device_count(); ++other) {
        int reachable = 0;
        gpu::check(other == device ? cudaSuccess : cudaDeviceCanAccessPeer(&reachable, device, other));
        peers += reachable;
    }
    return peers;
}

std::vector<Record> describe() {
    std::vector<Record> devices;
    for (int number = 0; number < device_count(); ++number) {
        cudaDeviceProp device{};
        int driver = 0;
        gpu::check(cudaGetDeviceProperties(&device, number));
        gpu::check(cudaDriverGetVersion(&driver));
        devices.push_back({
            {"device", std::string(static_cast<const char*>(device.name))},
            {"device_type", std::string("gpu")},
            {"platform", "CUDA " + gpu::version_text(CUDART_VERSION)},
            {"driver", "for CUDA " + gpu::version_text(driver)},
            {"capability", std::to_string(device.major) + "." + std::to_string(device.minor)},
            {"multiprocessors", whole(device.multiProcessorCount)},
            {"clock_mhz", whole(attribute(cudaDevAttrClockRate, number) / 1000)},
            {"memory_bytes", whole(device.totalGlobalMem)},
            {"cache_bytes", whole(device.l2CacheSize)},
            {"shared_bytes_per_block", whole(device.sharedMemPerBlock)},
            {"max_block", whole(device.maxThreadsPerBlock)},
            {"warp", whole(device.warpSize)},
            {"threads_per_multiprocessor", whole(device.maxThreadsPerMultiProcessor)},
            {"registers_per_multiprocessor", whole(device.regsPerMultiprocessor)},
            {"shared_bytes_per_multiprocessor", whole(device.sharedMemPerMultiprocessor)},
            {"dynamic_parallelism", device.major * 10 + device.minor >= 35},
            {"gpudirect_rdma", supports_rdma(number)},
            {"gpudirect_peers", whole(reachable_peers(number))},
        });
    }
    return devices;
}

std::unique_ptr<Device> open(int number) {
    return std::make_unique<CudaDevice>(std::max(number, 0));
}

} // namespace

Backend cuda_backend() {
    return {describe, open};
}

} // namespace gpu_bench
