__global__ void fill() {
    extern __shared__ float tile[];
    tile[threadIdx.x] = 1;  // error out-of-bounds: thread 16 of block 0 writes `tile[16]`
}

int main() {
    fill<<<1, 64, 64>>>();  // also out-of-bounds
}
