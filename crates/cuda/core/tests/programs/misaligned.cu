__global__ void wide(float* x) {
    *reinterpret_cast<float4*>(x + 2 * threadIdx.x) = make_float4(0, 0, 0, 0);  // error misaligned: thread 1 of block 0 writes 16 bytes at byte 8
}

int main() {
    float* x;
    cudaMalloc(&x, 1024);  // also misaligned
    wide<<<1, 32>>>(x);
}
