# GCC's flags keep their meaning, although weld edits the list of them.
# Targets: x86_64
echo '__attribute__((noinline)) int helper(int x) { return x + 1; }' | object helper -O2 -flto
echo 'int helper(int); int main(int argc, char **argv) { return helper(argc); }' | object main -O2 -flto
link() { cxx -O2 -flto main.o helper.o "$@" -o prog; }

has 'partition 2' link -Wl,--perf -flto-partition=none -flto-partition=1to1
lacks 'partition [0-9]' link -Wl,--perf -flto-partition=1to1 -flto-partition=none

link -save-temps -Wl,--report=report.txt
exits 2 ./prog
has helper cat report.txt
has '^prog\.lto_wrapper_args$' ls
