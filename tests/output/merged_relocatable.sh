# --relocatable-merge-sections joins sections by their prefixes, except where a later link needs them.
g++ -c -xc++ - -o a.o -O1 -fno-inline -fPIC -ffunction-sections -fdata-sections <<'EOF'
inline int grouped(int x) { static int calls; return x + calls++; }
int value = 1, zero;
__thread int local = 2;
extern const int constants[] = {3, 4};
__attribute__((constructor)) void late() { value *= 10; }
__attribute__((constructor(101))) void early() { value += 3; }
const char *text() { return "\1"; }
int main() { return grouped(value) + zero + local + constants[zero] - 4 + *text(); }
EOF
weld -r --relocatable-merge-sections a.o -o merged.o
lacks '\] \.(text\.main|data\.value|bss\.zero|tdata\.local|rodata\.constants)' readelf -SW merged.o
has '\.text\._Z7groupedi' readelf -gW merged.o
has '\.init_array\.00101' readelf -SW merged.o
has '\.rodata.*str.* AMS ' readelf -SW merged.o
gcc merged.o -o prog
exits 42 ./prog
cc merged.o -o prog
exits 42 ./prog
