# GCC's OpenMP and OpenACC offloading gives the device image and the tables that it does with GNU ld.
# Targets: x86_64

# The device's assembler would otherwise run any ptxas on the PATH, which may be too new for GCC.
flags=(-O2 -fPIC -fopenmp '-foffload-options=-Wa,--no-verify')
for name in a b c; do
  cat > $name.c << END
#pragma omp declare target
int var_$name = 1;
#pragma omp end declare target
int $name(int x) {
#pragma omp target map(tofrom : x)
  x += var_$name;
  return x;
}
END
  gcc "${flags[@]}" -c $name.c
  gcc "${flags[@]}" -flto -c $name.c -o $name-ir.o
done
echo 'int a(int), b(int), c(int); int main(void) { return a(b(c(39))); }' > main.c
gcc -O2 -c main.c

image() { strings -n 2 "$1" | sed -n '/BEGIN PREAMBLE/,/^c._omp_fn/p' | grep -E '^(//|\.[a-z]+ |[a-z.0-9]+ %)' | cksum; }
device_table() { strings "$1" | grep -xE 'var_.|.\$_omp_fn\$0' | head -n 6 | sort -s -k1.2,1.2 | tr '$' . | xargs; }
host_table() {
  objcopy --dump-section .gnu.offload_funcs=funcs --dump-section .gnu.offload_vars=vars "$1" copy
  nm "$1" | grep -E ' var_.$| .\._omp_fn' > names
  od -An -v -w8 -tx8 funcs vars | awk 'NR == FNR { name[$1] = $3; next } { print name[$1] }' names - | xargs
}

# paired ORDER ARGUMENT... links a program, whose two tables must list the files in that order.
paired() {
  cc "${flags[@]}" -no-pie "${@:2}" -o prog
  exits 42 ./prog
  local order
  read -ra order <<< "$1"
  same "$(host_table prog)" "${order[*]/%/._omp_fn.0} ${order[*]/#/var_}"
  same "$(device_table prog)" "$(host_table prog)"
}
like_gnu_ld() {
  paired "$@"
  gcc "${flags[@]}" -no-pie "${@:2}" -o reference
  same "$(image prog)" "$(image reference)"
  same "$(host_table prog)" "$(host_table reference)"
}

like_gnu_ld 'a b c' main.o a.o b.o c.o
like_gnu_ld 'a c b' main.o a-ir.o b.o c-ir.o
archive parts c.o b.o
like_gnu_ld 'a c b' main.o a.o libparts.a

# GNU ld loses the host's table in the first of these, and fails in the second.
paired 'a b c' main.o a.o b.o c.o -Wl,--gc-sections
paired 'a b c' -flto=2 -flto-partition=1to1 main.o a-ir.o b-ir.o c-ir.o

# b is compiled by itself, and LLVM has a share of the link.
echo 'int __real_b(int); int __wrap_b(int x) { return __real_b(x); }' | "$CLANG" -O2 -flto -c -xc - -o wrapper.o
paired 'a c b' main.o wrapper.o a-ir.o b-ir.o c-ir.o -Wl,--wrap=b

# -r leaves the device code for the final link.
cc -r a-ir.o b.o c-ir.o -o mixed.o
paired 'a c b' main.o mixed.o
cc -r b-ir.o a-ir.o -o joined.o
paired 'b a c' main.o joined.o c.o

# Only the image uses libgomp here.
head -n 3 a.c | object data "${flags[@]}"
cc "${flags[@]}" -shared data.o -o libdata.so -Wl,--as-needed,-z,defs
has 'DEF: var_a' strings libdata.so
has libgomp needed libdata.so

printf 'int main(void) { int x = 41;\n#pragma acc parallel copy(x)\nx++;\nreturn x; }' | object acc -O2 -fopenacc
cc -fopenacc "${flags[-1]}" acc.o -o prog
exits 42 ./prog
has 'entry main._omp_fn' strings prog

cc "${flags[@]}" -foffload=disable main.o a.o b-ir.o c.o -o prog
exits 42 ./prog
lacks PREAMBLE strings prog

# The host's code comes from the cache, and a change to the device compiler still shows.
mkdir -p tools/accel/nvptx-none
device_compiler() {
  cat > tools/accel/nvptx-none/mkoffload << END
#!/bin/bash
echo '$1' | gcc -fPIC -xc -c - -o "\$(grep -A1 -x -e -o "\${1#@}" | tail -n 1)"
END
  chmod +x tools/accel/nvptx-none/mkoffload
}
mocked() { cc -Btools/ "${flags[@]}" main.o a-ir.o b.o c.o -o prog -Wl,--lto-cache=cache,--perf; }
device_compiler 'int first_image;'
mocked
device_compiler 'int second_image;'
has 'GCC: a-ir.o: cached' mocked
has second_image nm prog
device_compiler 'not C'
refused 'did not compile the device code of a-ir.o and 2 more' mocked

# Debian's GCC writes device IR even where no device compiler is installed.
mkdir bare
cat > bare/ld << END
#!/bin/sh
OFFLOAD_TARGET_NAMES=absent-none exec "$WELD" --fatal-warnings "\$@"
END
chmod +x bare/ld
gcc -Bbare/ -fopenmp main.o a.o b-ir.o c.o -o prog
exits 42 ./prog
lacks PREAMBLE strings prog
