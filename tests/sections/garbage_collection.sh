# --gc-sections drops what nothing reaches, and its undefined references with it.
object main -ffunction-sections -fdata-sections <<'EOF'
int absent(void), state, dead_data = 1;
int dead_b(void);
int dead_a(void) { return dead_b() + absent(); }
int dead_b(void) { return dead_a() + dead_data; }
__attribute__((retain)) int retained = 1;
static int through_pointer(void) { return state; }
int (*pointer)(void) = through_pointer;
__attribute__((constructor)) static void start(void) { state = 6; }
int main(void) { return pointer(); }
EOF
cc main.o -Wl,--gc-sections -o prog
exits 6 ./prog
lacks 'dead_|absent' nm prog
has retained nm prog
refused absent cc main.o
