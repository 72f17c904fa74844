# Links and files for which a working set would be wrong or useless do without one.
# Targets: x86_64
# shellcheck source=tests/working_set/edit.bash
source "${tests:?}/working_set/edit.bash"

# LLVM makes this code position-independent only as part of the whole program.
start_afresh llvm
make_program
lto_cc -fno-pic -c ./*.c
link -pie
echo 'int table[9]; __attribute__((used)) int at(int i) { return table[i]++; }' >> f1.c
lto_cc -fno-pic -c f1.c
link -pie
has 'none, since ./f1.o was compiled with -fno-pic' cat work
exits 78 ./prog

# Under CFI, a function's address is valid only if its file is compiled with the check.
start_afresh llvm-thin
cfi=(-fvisibility=hidden -fsanitize=cfi -fno-sanitize-ignorelist)
echo 'static int one(void) { return 1; } int (*pick(void))(void) { return one; }' > pick.c
echo 'int (*pick(void))(void); int main(void) { int (*volatile f)(void) = pick(); return f(); }' > main.c
echo 'int other;' > other.c
lto_cc "${cfi[@]}" -c ./*.c
link "${cfi[@]}"
sed -i 's/return 1/return 2/' pick.c
lto_cc "${cfi[@]}" -c pick.c
link "${cfi[@]}"
has 'none, since CFI' cat work
exits 2 ./prog

start_afresh llvm-thin
make_program
lto_cc -c ./*.c
link
edit f1.c
link -Wl,--thinlto-emit-index-files
same "$(working_set)" ''
[ -s f1.o.thinlto.bc ]

# The joint part could not be cached.
start_afresh gcc
make_program
lto_cc -c ./*.c
link
for _ in 1 2; do
  edit f1.c
  link -fstack-usage
  has 'none, since its jobs write side files' cat work
  exits 78 ./prog
done
link -r
has 'none, since the output is not a program' cat work

# Archive members, fat objects and the other compiler's files can all be in the set.
start_afresh gcc
make_program
mv f[1-3].c "$(mkdir parts && echo parts)"
build_parts() {
  (cd parts && lto_cc -c f1.c && lto_cc -ffat-lto-objects -c f2.c && lto_archive parts f1.o f2.o)
  llvm_cc -O2 -flto -c parts/f3.c
}
lto_cc -c ./*.c
build_parts
link parts/libparts.a
sed -i 's/return own - /return own + 1 - /' parts/*.c
build_parts
link parts/libparts.a
same "$(working_set)" 'f3.o parts/libparts.a(f1.o) parts/libparts.a(f2.o)'
exits 81 ./prog
