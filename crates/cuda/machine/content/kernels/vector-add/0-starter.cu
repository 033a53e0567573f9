// One block adds the whole vector. A block runs on one multiprocessor, so all the others are idle.

constexpr int THREADS = 128;

__global__ void add(const float* a, const float* b, float* c, int n) {
    for (int i = threadIdx.x; i < n; i += blockDim.x) {
        c[i] = a[i] + b[i];
    }
}

void solve(const float* a, const float* b, float* c, int n) {
    add<<<1, THREADS>>>(a, b, c, n);
}
