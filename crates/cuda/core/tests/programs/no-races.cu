// These ways for threads to talk are all sound, and none is reported.
__device__ unsigned finished;

__global__ void talk(int* out, char* bytes) {
    __shared__ int flag, tile[64];
    __shared__ volatile int old_style[64];
    int t = threadIdx.x;
    flag = 1;
    bytes[64 * blockIdx.x + t] = t;
    tile[t] = old_style[t] = t;
    __syncwarp();
    int neighbour = tile[t ^ 1];
    __syncthreads();
    if (t < 32)
        for (int distance = 32; distance > 0; distance /= 2) old_style[t] += old_style[t + distance];
    if (neighbour > out[0]) atomicMax(&out[0], neighbour * flag);
    if (t == 0) atomicAdd(&out[1], old_style[0]);
}

__global__ void last_block_adds(int* out) {
    out[2 + blockIdx.x] = blockIdx.x + 1;
    __threadfence();
    if (atomicInc(&finished, gridDim.x) == gridDim.x - 1) printf("%d %d %d\n", out[0], out[1], out[2] + out[3] + out[4]);
}

int main() {
    int* out;
    char* bytes;
    cudaMalloc(&out, 32), cudaMemset(out, 0, 32), cudaMalloc(&bytes, 128);
    talk<<<2, 64>>>(out, bytes);
    last_block_adds<<<3, 1>>>(out);  // prints: 63 4032 6
}
