// Each thread moves four values with one instruction. That gains little here, since DRAM is the limit.
// A float4 must lie at a multiple of 16 bytes, as the start of any array from cudaMalloc does.

constexpr int THREADS = 256;

__global__ void add(const float* a, const float* b, float* c, int n) {
    int first = 4 * (blockIdx.x * blockDim.x + threadIdx.x);
    if (first + 4 <= n) {
        float4 x = *reinterpret_cast<const float4*>(a + first);
        float4 y = *reinterpret_cast<const float4*>(b + first);
        *reinterpret_cast<float4*>(c + first) = make_float4(x.x + y.x, x.y + y.y, x.z + y.z, x.w + y.w);
    } else {
        // Up to three values are left over at the end.
        for (int i = first; i < n; i++) {
            c[i] = a[i] + b[i];
        }
    }
}

void solve(const float* a, const float* b, float* c, int n) {
    int blocks = (n + 4 * THREADS - 1) / (4 * THREADS);
    add<<<blocks, THREADS>>>(a, b, c, n);
}
