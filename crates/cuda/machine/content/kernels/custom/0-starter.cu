// A whole program, which runs from `main`. Its last launch is profiled, and what it prints is shown.

#include <cstdio>
#include <cstdlib>

constexpr int THREADS = 256;

__global__ void scale(float* values, float factor, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        values[i] *= factor;
    }
}

int main() {
    const int n = 65536;
    size_t bytes = n * sizeof(float);
    float* host = (float*)malloc(bytes);
    for (int i = 0; i < n; i++) {
        host[i] = i;
    }

    float* device;
    cudaMalloc(&device, bytes);
    cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice);
    scale<<<(n + THREADS - 1) / THREADS, THREADS>>>(device, 3.0f, n);
    cudaMemcpy(host, device, bytes, cudaMemcpyDeviceToHost);

    int wrong = 0;
    for (int i = 0; i < n; i++) {
        wrong += host[i] != 3.0f * i;
    }
    printf("%d of %d values are wrong\n", wrong, n);
    cudaFree(device);
    free(host);
    return wrong > 0;
}
