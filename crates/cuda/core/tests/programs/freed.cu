__global__ void clear(int* x) {
    *x = 0;  // error out-of-bounds: `x`, which has been freed
}

int main() {
    int* x;
    cudaMalloc(&x, 4);  // also out-of-bounds
    cudaFree(x);
    clear<<<1, 1>>>(x);
}
