__global__ void pick(int n) {
    int own[4];  // also out-of-bounds
    for (int i = 0; i < n; i++) own[i] = i;  // error out-of-bounds: writes `own[4]`
}

int main() { pick<<<1, 2>>>(5); }
