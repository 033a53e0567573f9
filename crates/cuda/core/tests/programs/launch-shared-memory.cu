__global__ void allowed() {}
__global__ void unasked() {}  // also bad-launch

int main() {
    cudaFuncSetAttribute(allowed, cudaFuncAttributeMaxDynamicSharedMemorySize, 65536);
    allowed<<<1, 32, 65536>>>();
    unasked<<<1, 32, 65536>>>();  // error bad-launch: 65,536 bytes of shared memory, and the limit is 49,152
}
