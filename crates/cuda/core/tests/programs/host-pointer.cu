__global__ void clear(float* x) {
    x[threadIdx.x] = 0;  // error wrong-side: `x`, which is in the host's memory
}

int main() {
    float* x = (float*)malloc(128);  // also wrong-side
    clear<<<1, 32>>>(x);
}
