// Two launches: a copy that reads neighbouring words, and then one that reads every eighth.
#include <stdio.h>
#include "parts/copy.cuh"

#define THREADS 128

int main() {
    const int n = 4096;
    float *from, *to;
    cudaMalloc(&from, 8 * n * sizeof(float));
    cudaMalloc(&to, n * sizeof(float));
    cudaMemset(from, 0, 8 * n * sizeof(float));
    copy<<<n / THREADS, THREADS>>>(from, to, 1);
    copy<<<n / THREADS, THREADS>>>(from, to, 8);
    cudaDeviceSynchronize();
    printf("copied %d words\n", n);
    return 0;
}
