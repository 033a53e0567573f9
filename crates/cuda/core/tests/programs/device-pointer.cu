int main() {
    int* x;
    cudaMalloc(&x, 4);  // also wrong-side
    return *x;  // error wrong-side: which is in the GPU's memory
}
