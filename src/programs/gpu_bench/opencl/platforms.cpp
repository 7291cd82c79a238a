#include "gpu_bench/opencl/opencl.hpp"

namespace gpu_bench::opencl {
namespace {

/// A platform that cannot list its devices, as a GPU's driver on a login node, must not hide the others.
std::vector<cl_device_id> devices_of(cl_platform_id platform) {
    cl_uint count = 0;
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS || count == 0) {
        return {};
    }
    std::vector<cl_device_id> devices(count);
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, devices.data(), nullptr));
    return devices;
}

/// OpenCL's dynamic parallelism. A driver older than OpenCL 2.0 refuses the question.
bool has_device_queues(cl_device_id device) {
    constexpr cl_device_info max_on_device_queues = 0x1051;
    cl_uint queues = 0;
    return clGetDeviceInfo(device, max_on_device_queues, sizeof queues, &queues, nullptr) == CL_SUCCESS && queues > 0;
}

} // namespace

void check(cl_int status) {
    if (status != CL_SUCCESS) {
        const bool lacks_memory = status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY;
        throw std::runtime_error(std::string(lacks_memory ? "out of memory" : "the driver refused a call") +
                                 " (OpenCL error " + std::to_string(status) + ")");
    }
}

std::vector<cl_device_id> all_devices() {
    cl_uint count = 0;
    std::vector<cl_device_id> devices;
    if (clGetPlatformIDs(0, nullptr, &count) == CL_SUCCESS && count > 0) {
        std::vector<cl_platform_id> platforms(count);
        check(clGetPlatformIDs(count, platforms.data(), nullptr));
        for (cl_platform_id platform : platforms) {
            const std::vector<cl_device_id> own = devices_of(platform);
            devices.insert(devices.end(), own.begin(), own.end());
        }
    }
    if (devices.empty()) {
        throw std::runtime_error("no OpenCL device. Run this in a job that asks for a GPU; "
                                 "there, env-check tells whether an ICD file names its driver");
    }
    return devices;
}

DeviceFacts facts_of(cl_device_id device) {
    const auto type = device_info<cl_device_type>(device, CL_DEVICE_TYPE);
    return {text_info(clGetDeviceInfo, device, CL_DEVICE_NAME),
            (type & CL_DEVICE_TYPE_CPU) != 0   ? "cpu"
            : (type & CL_DEVICE_TYPE_GPU) != 0 ? "gpu"
                                               : "accelerator",
            static_cast<int>(device_info<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS)),
            static_cast<Index>(device_info<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE)),
            static_cast<int>(device_info<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE))};
}

std::vector<Record> describe() {
    std::vector<Record> records;
    for (cl_device_id device : all_devices()) {
        const DeviceFacts facts = facts_of(device);
        records.push_back({
            {"device", facts.name},
            {"device_type", facts.type},
            {"platform",
             text_info(clGetPlatformInfo, device_info<cl_platform_id>(device, CL_DEVICE_PLATFORM), CL_PLATFORM_NAME)},
            {"driver", text_info(clGetDeviceInfo, device, CL_DRIVER_VERSION)},
            {"capability", text_info(clGetDeviceInfo, device, CL_DEVICE_VERSION)},
            {"multiprocessors", whole(facts.multiprocessors)},
            {"clock_mhz", whole(device_info<cl_uint>(device, CL_DEVICE_MAX_CLOCK_FREQUENCY))},
            {"memory_bytes", facts.free_bytes},
            {"max_buffer_bytes", whole(device_info<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE))},
            {"cache_bytes", whole(device_info<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE))},
            {"shared_bytes_per_block", whole(device_info<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE))},
            {"max_block", whole(facts.max_block)},
            {"dynamic_parallelism", has_device_queues(device)},
            {"gpudirect_rdma", Value{}}, // OpenCL has no way to ask
        });
    }
    return records;
}

} // namespace gpu_bench::opencl
