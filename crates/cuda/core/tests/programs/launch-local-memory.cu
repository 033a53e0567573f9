__global__ void hoard(int n) {  // also bad-launch
    float own[200000];
    own[n] = 1;
}

int main() {
    hoard<<<1, 1024>>>(3);  // error bad-launch: each thread has 800,000 bytes of arrays
}
