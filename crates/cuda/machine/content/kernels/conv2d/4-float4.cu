// Each thread works out a patch of 4 by 4 outputs, and every access is four values wide: 30 loads from
// shared memory feed 784 multiply-adds. The halo is four columns wide, so that each float4 is aligned.
// The width must be a multiple of 4.

#include <cassert>

constexpr int SIDE = 7;
constexpr int RADIUS = SIDE / 2;
constexpr int BLOCK_COLUMNS = 16;
constexpr int BLOCK_ROWS = 4;
constexpr int STRIP = 4;
constexpr int THREADS = BLOCK_COLUMNS * BLOCK_ROWS;
constexpr int TILE_QUADS = BLOCK_COLUMNS + 2;
constexpr int TILE_ROWS = BLOCK_ROWS * STRIP + 2 * RADIUS;
constexpr int COPIES = (TILE_ROWS * TILE_QUADS + THREADS - 1) / THREADS;

__constant__ float weights[SIDE][SIDE];

__global__ void conv2d(const float4* image, float4* output, int height, int quads) {
    // A quad is four pixels of a row, and places along a row are counted in quads.
    __shared__ float4 tile[TILE_ROWS * TILE_QUADS];
    int top = blockIdx.y * BLOCK_ROWS * STRIP;
    int left = blockIdx.x * BLOCK_COLUMNS;
    int thread = threadIdx.y * BLOCK_COLUMNS + threadIdx.x;

    // All of a thread's loads start before it waits for the first.
    float4 copies[COPIES];
#pragma unroll
    for (int step = 0; step < COPIES; step++) {
        int at = thread + step * THREADS;
        int y = top + at / TILE_QUADS - RADIUS;
        int x = left + at % TILE_QUADS - 1;
        bool is_inside = at < TILE_ROWS * TILE_QUADS && y >= 0 && y < height && x >= 0 && x < quads;
        copies[step] = is_inside ? image[y * quads + x] : make_float4(0.0f, 0.0f, 0.0f, 0.0f);
    }
#pragma unroll
    for (int step = 0; step < COPIES; step++) {
        int at = thread + step * THREADS;
        if (at < TILE_ROWS * TILE_QUADS) {
            tile[at] = copies[step];
        }
    }
    __syncthreads();

    int first = threadIdx.y * STRIP;
    float totals[STRIP][4] = {};
#pragma unroll
    for (int y = 0; y < STRIP + SIDE - 1; y++) {
        const float4* from = &tile[(first + y) * TILE_QUADS + threadIdx.x];
        float4 a = from[0];
        float4 b = from[1];
        float4 c = from[2];
        float pixels[4 + SIDE - 1] = {a.y, a.z, a.w, b.x, b.y, b.z, b.w, c.x, c.y, c.z};
#pragma unroll
        for (int step = 0; step < STRIP; step++) {
            int i = y - step;
            if (i >= 0 && i < SIDE) {
#pragma unroll
                for (int j = 0; j < SIDE; j++) {
#pragma unroll
                    for (int x = 0; x < 4; x++) {
                        totals[step][x] += weights[i][j] * pixels[x + j];
                    }
                }
            }
        }
    }

    int quad = left + threadIdx.x;
#pragma unroll
    for (int step = 0; step < STRIP; step++) {
        int row = top + first + step;
        if (row < height && quad < quads) {
            output[row * quads + quad] =
                make_float4(totals[step][0], totals[step][1], totals[step][2], totals[step][3]);
        }
    }
}

void solve(const float* image, const float* filter, float* output, int height, int width) {
    assert(width % 4 == 0);
    cudaMemcpyToSymbol(weights, filter, sizeof(weights), 0, cudaMemcpyDeviceToDevice);
    int quads = width / 4;
    int rows = BLOCK_ROWS * STRIP;
    dim3 blocks((quads + BLOCK_COLUMNS - 1) / BLOCK_COLUMNS, (height + rows - 1) / rows);
    conv2d<<<blocks, dim3(BLOCK_COLUMNS, BLOCK_ROWS)>>>(
        reinterpret_cast<const float4*>(image), reinterpret_cast<float4*>(output), height, quads);
}
