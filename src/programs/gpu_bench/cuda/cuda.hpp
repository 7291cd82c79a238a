#pragma once

#include "gpu_bench/libraries.hpp"

namespace gpu_bench {

/// What cudaLaunchKernel takes for the kernel of this name.
const void* cuda_kernel(const std::string& name);

std::unique_ptr<Libraries> make_cuda_libraries(Device& device);

} // namespace gpu_bench
