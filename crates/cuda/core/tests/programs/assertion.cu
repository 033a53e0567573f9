__global__ void check() {
    assert(threadIdx.y < 3);  // error assertion: `assert(threadIdx.y < 3)` fails in thread (0, 3) of block 0
}

int main() { check<<<1, dim3(4, 4)>>>(); }
