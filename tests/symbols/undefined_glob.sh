# --undefined-glob extracts and keeps the symbols that match, unless the link defines them anyway.
echo 'int other(void); int main(void) { return other(); } int plug_own(void) { return 1; }' > main.c
echo 'int helper(void); int plug_a(void) { return helper(); }' > a.c
echo 'int plug_own(void) { return 2; }' > own.c
echo 'int plug_twice(void) { return 3; }' > twice.c
echo 'int unwanted(void) { return 4; }' > unwanted.c
echo 'int helper(void) { return 5; }' > helper.c
echo 'int other(void) { return 6; } int plug_twice(void) { return 7; }' > other.c
options=(main.o -L. -lfirst -lsecond '-Wl,--undefined-glob=plug_*,--undefined-glob=absent*,--gc-sections' -o prog)
check() {
  exits 6 ./prog
  same "$(nm prog | awk '$3 ~ /^(plug_|unwanted)/ { print $3 }' | xargs)" 'plug_a plug_own plug_twice'
}

gcc -c -ffunction-sections ./*.c
archive first a.o own.o twice.o unwanted.o
archive second helper.o other.o
cc "${options[@]}" -Wl,--warn-backrefs,--fatal-warnings
check

for mode in gcc llvm-thin; do
  use_lto $mode
  lto_cc -c ./*.c
  lto_archive first a.o own.o twice.o unwanted.o
  lto_archive second helper.o other.o
  lto_cc "${options[@]}"
  check
done
