#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include "gpu_bench/device.hpp"

namespace gpu_bench::opencl {

/// The text of kernels/, which the driver compiles when the program runs.
extern const char* const kernel_source;

/// Throws std::runtime_error unless `status` is success.
void check(cl_int status);

/// Those of all platforms. Throws if there are none.
std::vector<cl_device_id> all_devices();

DeviceFacts facts_of(cl_device_id device);
std::vector<Record> describe();

template <typename T>
T device_info(cl_device_id device, cl_device_info which) {
    T value{};
    check(clGetDeviceInfo(device, which, sizeof(T), static_cast<void*>(&value), nullptr));
    return value;
}

/// Calls one of the clGet...Info functions that gives text: once for its length, once for the text.
template <typename Get, typename... Subject>
std::string text_info(Get get, Subject... subject) {
    std::size_t bytes = 0;
    check(get(subject..., 0, nullptr, &bytes));
    std::vector<char> text(bytes + 1);
    check(get(subject..., bytes, text.data(), nullptr));
    return text.data();
}

} // namespace gpu_bench::opencl
