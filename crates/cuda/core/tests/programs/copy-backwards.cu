int main() {
    int here = 0, *there;
    cudaMalloc(&there, 4);
    cudaMemcpy(&here, there, 4, cudaMemcpyHostToDevice);  // error wrong-side: make it `cudaMemcpyDeviceToHost`
}
