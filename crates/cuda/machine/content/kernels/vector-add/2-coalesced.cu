// One thread for each value. Neighbouring threads read neighbouring addresses, so a warp uses every
// byte of the sectors that it asks for.

constexpr int THREADS = 256;

__global__ void add(const float* a, const float* b, float* c, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        c[i] = a[i] + b[i];
    }
}

void solve(const float* a, const float* b, float* c, int n) {
    int blocks = (n + THREADS - 1) / THREADS;
    add<<<blocks, THREADS>>>(a, b, c, n);
}
