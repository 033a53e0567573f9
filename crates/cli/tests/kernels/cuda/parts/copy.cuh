#pragma once

__global__ void copy(const float *from, float *to, int stride) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float word = from[i * stride];
    to[i] = word;
}
