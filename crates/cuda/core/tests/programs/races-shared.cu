__global__ void no_barrier(int* out) {
    __shared__ int tile[64];
    tile[threadIdx.x] = threadIdx.x;  // error race: writes `tile[32]` on line 3, and thread 31 of block 0 reads it on line 4
    out[threadIdx.x] = tile[63 - threadIdx.x];  // also race
}

__global__ void no_second_barrier(int* out, int turns) {
    __shared__ int tile[64];
    for (int turn = 0; turn < turns; turn++) {
        tile[threadIdx.x] = turn;  // error race: a race on shared memory
        __syncthreads();
        out[threadIdx.x] += tile[63 - threadIdx.x];  // also race
    }
}

__global__ void in_step(int* out) {
    __shared__ int tile[32];
    tile[threadIdx.x] = 1;  // also race
    out[threadIdx.x] = tile[threadIdx.x ^ 1];  // warning race: reads `tile[
}

__global__ void early_total(int* out) {
    __shared__ int total;
    total = 0;
    __syncthreads();
    atomicAdd(&total, 1);  // error race: atomically updates `total[0]`
    if (threadIdx.x == 0) *out = total;  // also race
}

int main() {
    int* out;
    cudaMalloc(&out, 256);
    no_barrier<<<1, 64>>>(out);
    no_second_barrier<<<1, 64>>>(out, 2);
    in_step<<<1, 32>>>(out);
    early_total<<<1, 64>>>(out);
}
