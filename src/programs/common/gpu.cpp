#include "common/gpu.hpp"

#include <cstdlib>
#include <stdexcept>

namespace gpu {
namespace {

cudaDeviceProp current_device() {
    int device = 0;
    cudaDeviceProp properties{};
    cudaGetDevice(&device);
    cudaGetDeviceProperties(&properties, device);
    return properties;
}

// The runtime gives one error for a driver that is too old and for none at all.
std::string driver_problem() {
    int driver = 0;
    cudaDriverGetVersion(&driver);
    if (driver == 0) {
        return "no NVIDIA driver on this machine, which is normal on a login node. "
               "Run this in a job that asks for a GPU";
    }
    return "the NVIDIA driver supports CUDA " + version_text(driver) + ", but this program was built with " +
           version_text(CUDART_VERSION) + ". Rebuild it with an older CUDA module";
}

std::string no_gpu() {
    const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
    const std::string hidden = visible != nullptr ? " (CUDA_VISIBLE_DEVICES is \"" + std::string(visible) + "\")" : "";
    return "no GPU is visible" + hidden + ". Run this in a job that asks for a GPU";
}

std::string no_kernel() {
    const cudaDeviceProp device = current_device();
    const std::string generation = std::to_string(device.major * 10 + device.minor);
    return "no kernel for this GPU, " + std::string(static_cast<const char*>(device.name)) + " (sm_" + generation +
           "). Rebuild with -DCMAKE_CUDA_ARCHITECTURES=" + generation + " and a CUDA module that supports it";
}

std::string describe(cudaError_t status) {
    switch (status) {
    case cudaErrorInsufficientDriver:
        return driver_problem();
    case cudaErrorNoDevice:
        return no_gpu();
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorInvalidDeviceFunction:
        return no_kernel();
#if CUDART_VERSION >= 11010
    case cudaErrorStubLibrary:
        return "no NVIDIA driver, only the toolkit's stub of it. Take the stubs directory off LD_LIBRARY_PATH";
#endif
    default:
        return cudaGetErrorString(status);
    }
}

} // namespace

std::string version_text(int version) {
    return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

void check(cudaError_t status) {
    if (status != cudaSuccess) {
        throw std::runtime_error(describe(status) + " (CUDA error " + std::to_string(status) + ")");
    }
}

std::string select(int turn) {
    int visible = 0;
    check(cudaGetDeviceCount(&visible));
    check(visible > 0 ? cudaSetDevice(turn % visible) : cudaErrorNoDevice);
    const cudaDeviceProp device = current_device();
    return static_cast<const char*>(device.name);
}

} // namespace gpu
