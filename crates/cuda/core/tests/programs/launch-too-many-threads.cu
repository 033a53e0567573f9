__global__ void nothing() {}  // also bad-launch

int main() {
    nothing<<<1, dim3(64, 32)>>>();  // error bad-launch: its block has 2,048 threads, and the limit is 1,024
}
