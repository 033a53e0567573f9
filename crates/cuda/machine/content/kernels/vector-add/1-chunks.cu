// Many blocks, in which each thread takes a chunk of neighbouring values, as it would on a CPU.
// The 32 threads of a warp load together, and here their addresses are a whole chunk apart.

constexpr int THREADS = 256;
constexpr int CHUNK = 32;

__global__ void add(const float* a, const float* b, float* c, int n) {
    int first = (blockIdx.x * blockDim.x + threadIdx.x) * CHUNK;
    for (int i = first; i < first + CHUNK && i < n; i++) {
        c[i] = a[i] + b[i];
    }
}

void solve(const float* a, const float* b, float* c, int n) {
    int blocks = (n + THREADS * CHUNK - 1) / (THREADS * CHUNK);
    add<<<blocks, THREADS>>>(a, b, c, n);
}
