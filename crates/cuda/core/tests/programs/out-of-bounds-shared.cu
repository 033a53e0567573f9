__global__ void shift() {
    __shared__ int before[32];
    __shared__ int tile[32];  // also out-of-bounds
    before[threadIdx.x] = 0;
    tile[(int)threadIdx.x - 1] = 1;  // error out-of-bounds: 4 bytes before the start of `tile`
}

int main() { shift<<<1, 32>>>(); }
