int main() {
    char line[8];
    int whole = snprintf(line, sizeof line, "%.2f %s", 1.5, "tiles");
    printf("%s|%d\n", line, whole);  // prints: 1.50 ti|10
    char* small = (char*)malloc(4);  // also out-of-bounds
    sprintf(small, "%03d", 7);
    puts(small);  // prints: 007
    sprintf(small, "%d", 1000);  // error out-of-bounds: host code prints 5 bytes
}
