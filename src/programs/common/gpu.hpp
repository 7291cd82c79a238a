#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <memory>
#include <string>

namespace gpu {

/// Throws std::runtime_error, naming the cause in a user's words, unless `status` is success.
void check(cudaError_t status);

/// 12040 is "12.4".
std::string version_text(int version);

/// Makes one of the visible GPUs current, `turn` modulo their number, and returns its name.
std::string select(int turn);

struct FreeDevice {
    void operator()(void* memory) const { cudaFree(memory); }
};

template <typename T>
using DeviceMemory = std::unique_ptr<T, FreeDevice>;

template <typename T>
DeviceMemory<T> allocate(std::size_t count) {
    void* memory = nullptr;
    check(cudaMalloc(&memory, count * sizeof(T)));
    return DeviceMemory<T>(static_cast<T*>(memory));
}

struct FreePinned {
    void operator()(void* memory) const { cudaFreeHost(memory); }
};

inline std::unique_ptr<unsigned char, FreePinned> allocate_pinned(std::size_t bytes) {
    void* memory = nullptr;
    check(cudaMallocHost(&memory, bytes));
    return std::unique_ptr<unsigned char, FreePinned>(static_cast<unsigned char*>(memory));
}

/// Waits for the kernels launched so far, and reads one value from the device.
template <typename T>
T fetch(const T* on_device) {
    check(cudaGetLastError());
    T value{};
    check(cudaMemcpy(&value, on_device, sizeof(T), cudaMemcpyDeviceToHost));
    return value;
}

} // namespace gpu
