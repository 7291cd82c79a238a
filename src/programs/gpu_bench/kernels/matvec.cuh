/// y = A x. A block walks along four rows together: neighbouring threads read neighbouring columns,
/// and each element of x that is fetched serves four times.
__global__ void matvec(GLOBAL const float* __restrict__ a, GLOBAL const float* __restrict__ x,
                       GLOBAL float* __restrict__ y, int n WITH_SHARED) {
    const int top = blockIdx.x * matvec_rows;
    GLOBAL const float* rows[matvec_rows];
    float sum[matvec_rows];
#pragma unroll
    for (int r = 0; r < matvec_rows; ++r) {
        rows[r] = a + (Index)min(top + r, n - 1) * n;
        sum[r] = 0;
    }
    for (int first = threadIdx.x; first < n; first += loads_in_flight * blockDim.x) {
#pragma unroll
        for (int load = 0; load < loads_in_flight; ++load) {
            // Past the end it adds a product with 0. A branch would make each load wait for the one before.
            const int column = first + load * blockDim.x;
            const float factor = column < n ? x[column] : 0;
#pragma unroll
            for (int r = 0; r < matvec_rows; ++r) {
                sum[r] += rows[r][min(column, n - 1)] * factor;
            }
        }
    }
    shared_memory[threadIdx.x] = make_float4(sum[0], sum[1], sum[2], sum[3]);
    BLOCK_SUM(shared_memory)
    __syncthreads();
    if ((int)threadIdx.x < min((int)matvec_rows, n - top)) {
        y[top + threadIdx.x] = ((LOCAL float*)shared_memory)[threadIdx.x];
    }
}
