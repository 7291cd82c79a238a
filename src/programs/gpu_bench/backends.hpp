#pragma once

#include "gpu_bench/device.hpp"

namespace gpu_bench {

/// CUDA, unless the build lacks it. Never chosen by what works: a broken GPU must not go unnoticed.
inline std::string default_backend() {
#ifdef WITH_CUDA
    return "cuda";
#else
    return "opencl";
#endif
}

inline Backend find_backend(const std::string& name) {
#ifdef WITH_CUDA
    if (name == "cuda") {
        return cuda_backend();
    }
#endif
#ifdef WITH_OPENCL
    if (name == "opencl") {
        return opencl_backend();
    }
#endif
    throw std::runtime_error("this build has no " + name + " back end. Build it again with " +
                             (name == "cuda" ? NEEDED_FOR_CUDA : NEEDED_FOR_OPENCL));
}

} // namespace gpu_bench
