/// Matrices count as 0 beyond their edges, so any side fits whole tiles.
static __device__ float element(GLOBAL const float* __restrict__ matrix, int n, int row, int column) {
    return row < n && column < n ? matrix[(Index)row * n + column] : 0;
}

/// C = A B. A block makes one tile of C, stepping through the strips of A and B that it needs.
/// Numbers are reused twice over: by all threads from shared memory, and by each thread from its registers.
__global__ void matmul(GLOBAL const float* __restrict__ a, GLOBAL const float* __restrict__ b,
                       GLOBAL float* __restrict__ c, int n WITH_SHARED) {
    const int height = blockDim.x / matmul_lanes * matmul_rows;
    const int tiles_across = (n + matmul_width - 1) / matmul_width;
    const int top = blockIdx.x / tiles_across * height;
    const int left = blockIdx.x % tiles_across * matmul_width;
    const int lane = threadIdx.x % matmul_lanes;
    const int own_row = threadIdx.x / matmul_lanes * matmul_rows;
    const int own_column = lane * matmul_columns;
    LOCAL float* b_tile = (LOCAL float*)shared_memory;
    LOCAL float* a_rows = b_tile + matmul_depth * matmul_width + own_row * matmul_depth;

    float sum[matmul_rows][matmul_columns] = {{0}};
    for (int step = 0; step < n; step += matmul_depth) {
#pragma unroll
        for (int r = 0; r < matmul_rows; ++r) {
            a_rows[r * matmul_depth + lane] = element(a, n, top + own_row + r, step + lane);
        }
#pragma unroll 4
        for (int i = threadIdx.x; i < matmul_depth * matmul_width; i += blockDim.x) {
            b_tile[i] = element(b, n, step + i / matmul_width, left + i % matmul_width);
        }
        __syncthreads();
#pragma unroll
        for (int k = 0; k < matmul_depth; ++k) {
#pragma unroll
            for (int r = 0; r < matmul_rows; ++r) {
#pragma unroll
                for (int j = 0; j < matmul_columns; ++j) {
                    sum[r][j] += a_rows[r * matmul_depth + k] * b_tile[k * matmul_width + own_column + j];
                }
            }
        }
        __syncthreads();
    }

#pragma unroll
    for (int r = 0; r < matmul_rows; ++r) {
#pragma unroll
        for (int j = 0; j < matmul_columns; ++j) {
            if (top + own_row + r < n && left + own_column + j < n) {
                c[(Index)(top + own_row + r) * n + left + own_column + j] = sum[r][j];
            }
        }
    }
}
