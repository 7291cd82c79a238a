// The kernels are CUDA C, kept to what OpenCL C 1.2 also has. These definitions let both compilers read them.
// GLOBAL and LOCAL say where a pointer points, which only OpenCL asks for. A kernel whose parameters end in
// WITH_SHARED gets `shared_memory`, of the size that its launch names.
#ifdef __CUDACC__

#define GLOBAL
#define LOCAL
#define WITH_SHARED
extern __shared__ float4 shared_memory[];

typedef long long Index;
typedef unsigned long long Sum;

static __device__ int4 operator+(int4 a, int4 b) {
    return make_int4(a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w);
}

static __device__ float4 operator+(float4 a, float4 b) {
    return make_float4(a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w);
}

template <typename T>
static __device__ T clamp(T value, T least, T most) {
    return min(max(value, least), most);
}

#else

#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

#define GLOBAL __global
#define LOCAL __local
#define WITH_SHARED , __local float4* shared_memory

typedef long Index;
typedef ulong Sum;

#define __global__ __kernel
#define __device__
#define __restrict__ restrict
#define __syncthreads() barrier(CLK_LOCAL_MEM_FENCE)
#define threadIdx ((uint2)((uint)get_local_id(0)))
#define blockIdx ((uint2)((uint)get_group_id(0)))
#define blockDim ((uint2)((uint)get_local_size(0)))
#define gridDim ((uint2)((uint)get_num_groups(0)))
#define atomicAdd atom_add
#define fminf fmin
#define make_float4(x, y, z, w) ((float4)(x, y, z, w))

#endif

/// This thread's number in the whole grid. The product needs 64 bits.
static __device__ Index thread_index() {
    return (Index)blockIdx.x * blockDim.x + threadIdx.x;
}

static __device__ Index thread_count() {
    return (Index)gridDim.x * blockDim.x;
}

/// Sums a shared array with an entry for each thread into its first entry, halving it in every step.
/// A macro, since OpenCL C has no templates.
#define BLOCK_SUM(values)                                                                                              \
    for (unsigned left = blockDim.x; left > 1; left = (left + 1) / 2) {                                                \
        __syncthreads();                                                                                               \
        if (threadIdx.x < left / 2) {                                                                                  \
            (values)[threadIdx.x] = (values)[threadIdx.x] + (values)[threadIdx.x + (left + 1) / 2];                    \
        }                                                                                                              \
    }
