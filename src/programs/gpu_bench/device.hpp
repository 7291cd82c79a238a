// All that the problems and the driver know of CUDA and OpenCL.
#pragma once

#include "gpu_bench/record.hpp"

#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

namespace gpu_bench {

/// A number of elements or bytes, or a place among them. The kernels have the same type.
using Index = std::int64_t;

inline Index divide_up(Index number, Index divisor) {
    return (number + divisor - 1) / divisor;
}

/// Device memory, freed with its last copy.
struct Buffer {
    /// A CUDA pointer or a cl_mem.
    std::shared_ptr<void> handle;
    Index bytes = 0;
};

struct Grid {
    Index blocks;
    int threads;
    Index shared_bytes = 0;
};

/// Must have the type of the kernel's parameter.
using Argument = std::variant<Buffer, Index, int, float>;

/// Queues commands on the device, without waiting for them. It keeps its buffers alive.
using Work = std::function<void()>;

inline Work in_order(const std::vector<Work>& steps) {
    return [steps] {
        for (const Work& step : steps) {
            step();
        }
    };
}

/// The device lacks the threads, registers or shared memory for blocks of that size.
struct BlockTooLarge : std::invalid_argument {
    explicit BlockTooLarge(int threads)
        : std::invalid_argument("blocks of " + std::to_string(threads) +
                                " threads are too large for this kernel on this device. --tune shows those that fit") {}
};

struct DeviceFacts {
    std::string name;
    /// "gpu", "cpu" or "accelerator".
    std::string type;
    /// SMs, or OpenCL's compute units.
    int multiprocessors;
    Index free_bytes;
    int max_block;
};

class Libraries;

class Device {
  public:
    virtual ~Device() = default;

    virtual const DeviceFacts& facts() const = 0;
    /// Null on OpenCL.
    virtual Libraries* libraries() = 0;

    virtual Buffer allocate(Index bytes) = 0;
    /// Host memory that the device can read by itself.
    virtual std::shared_ptr<void> allocate_pinned(Index bytes) = 0;

    // These two wait until the bytes have arrived.
    virtual void upload(const void* from, const Buffer& to) = 0;
    virtual void download(const Buffer& from, Index offset, Index bytes, void* to) = 0;

    virtual void copy(const Buffer& from, const Buffer& to) = 0;
    /// Sets every bit, which as a float is NaN.
    virtual void poison(const Buffer& buffer) = 0;
    /// One of kernels/, by its name. Running it may throw BlockTooLarge.
    virtual Work kernel(const std::string& name, Grid grid, const std::vector<Argument>& arguments) = 0;

    /// Runs `work` to its end, and times it by the device's clock.
    virtual double milliseconds(const Work& work) = 0;
};

/// Its functions throw std::runtime_error, saying why, if there is no such device.
struct Backend {
    /// A record for each device, in the order of their numbers.
    std::vector<Record> (*describe)();
    /// A negative number asks for the first GPU, or failing that the first device.
    std::unique_ptr<Device> (*open)(int number);
};

Backend cuda_backend();
Backend opencl_backend();

inline void require_device(int number, std::size_t devices) {
    if (number >= static_cast<int>(devices)) {
        throw std::runtime_error("there is no device " + std::to_string(number) + ": the last is " +
                                 std::to_string(devices - 1) + ". See gpu-bench query");
    }
}

} // namespace gpu_bench
