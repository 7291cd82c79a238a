// A thread moves 16 bytes at once: with 4, too few bytes are under way to keep the memory busy.
// The first threads also take the up to three elements that are left over.

__global__ void copy_floats(GLOBAL const float* __restrict__ in, GLOBAL float* __restrict__ out, Index n) {
    const Index i = thread_index();
    if (i < n / quad) {
        ((GLOBAL float4*)out)[i] = ((GLOBAL const float4*)in)[i];
    }
    if (i < n % quad) {
        out[n - 1 - i] = in[n - 1 - i];
    }
}

__global__ void add_ints(GLOBAL const int* __restrict__ a, GLOBAL const int* __restrict__ b,
                         GLOBAL int* __restrict__ sum, Index n) {
    const Index i = thread_index();
    if (i < n / quad) {
        ((GLOBAL int4*)sum)[i] = ((GLOBAL const int4*)a)[i] + ((GLOBAL const int4*)b)[i];
    }
    if (i < n % quad) {
        sum[n - 1 - i] = a[n - 1 - i] + b[n - 1 - i];
    }
}

#ifndef __CUDACC__
__global__ void set_all_bits(GLOBAL int* out, Index n) {
    const Index i = thread_index();
    if (i < n / quad) {
        ((GLOBAL int4*)out)[i] = -1;
    }
    if (i < n % quad) {
        out[n - 1 - i] = -1;
    }
}
#endif
