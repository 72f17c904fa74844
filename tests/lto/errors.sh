# Symbol errors name the IR's own files, and a broken plugin is named too.
# Targets: x86_64
echo 'int twice(void) { return 1; }' | tee one.c > two.c
echo 'int twice(void); int main(void) { return twice(); }' > main.c
for mode in gcc llvm; do
  use_lto $mode
  lto_cc -c one.c two.c main.c
  refused 'duplicate symbol: twice' lto_cc main.o one.o two.o
  has 'defined in two.o' cat errors
  refused 'undefined symbol: twice' lto_cc main.o
done

head -c 1000 one.o > cut.o
refused 'cut.o: its LLVM bitcode is damaged' lto_cc main.o cut.o

echo 'int onload(void) { return *(volatile int *)0; }' | library LLVMcrash
refused 'libLLVMcrash.so was killed by a signal' env ASAN_OPTIONS=handle_segv=0:detect_leaks=0 TSAN_OPTIONS=handle_segv=0 \
  "$WELD" -plugin ./libLLVMcrash.so main.o one.o
refused 'cannot load the plugin.*LLVMnone' weld --lto-llvm-plugin ./LLVMnone.so main.o one.o

# weld turns off one of GCC's passes, and keeps the note of that to itself.
echo 'int main(void) { return 0; }' > quiet.c
structured=json # GCC 16 has only SARIF, which GCC 13 added.
[ "$(gcc -dumpversion | cut -d. -f1)" -lt 13 ] || structured=sarif-stderr
for form in -w -fdiagnostics-format=$structured; do
  # shellcheck disable=SC2086
  cc -flto $form quiet.c -o prog 2> messages
  lacks ' ipa-cdtor' cat messages
done
