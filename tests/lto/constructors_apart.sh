# A file whose entries cannot be traced through the compiler is compiled by itself, in its place.
# Targets: x86_64 i386 armhf
cat > by_hand.c <<'SOURCE'
int printf(const char *, ...);
#define ENTRY(name, array) \
  static void name(void) { printf(#name NAME " "); } \
  __attribute__((used, section(array))) static void (*name##_entry)(void) = name;
ENTRY(one, ".init_array")
ENTRY(two, ".init_array")
ENTRY(pre, ".preinit_array")
ENTRY(old, ".ctors")
ENTRY(end, ".fini_array")
__attribute__((constructor)) static void start(void) {
  printf("start" NAME " ");
#ifdef __clang__ // weld moves the variable, and the reference must follow
  printf("%d ", *(void (*volatile *)(void))&two_entry == two);
#endif
}
SOURCE
cat > twins.c <<'SOURCE'
int printf(const char *, ...);
extern const char WORD[];
__attribute__((constructor)) static void twin(void) { printf("%s ", WORD); }
SOURCE
cat > weak.c <<'SOURCE'
int printf(const char *, ...);
__attribute__((weak, constructor)) void each_time(void) { printf("weak "); }
SOURCE
echo 'const char a[] = "a", b[] = "b", c[] = "c"; int main(void) { return 0; }' > main.c

# build FLAG... leaves the program's output in ./got.
build() {
  local name source objects=()
  for name in a b c; do
    for source in by_hand twins weak; do
      objects+=("$source-$name.o")
      lto_cc -c $source.c -DNAME="\"$name\"" -DWORD=$name -o "$source-$name.o" "$@" "$([ $name = b ] && echo -fno-lto || echo -w)"
    done
  done
  lto_cc main.c "${objects[@]}" -o prog "$@"
  ./prog > got
}
for mode in "${LTO_MODES[@]}"; do
  use_lto "$mode"
  for level in -O0 -O2; do
    build $level -fno-lto
    mv got expected
    build $level
    same "$(cat got)" "$(cat expected)"
  done
done

# A weak constructor's entry calls the function that overrides it.
echo 'int printf(const char *, ...); void each_time(void) { printf("strong"); }' > strong.c
for mode in "${LTO_MODES[@]}"; do
  use_lto "$mode"
  lto_cc main.c weak.c strong.c -o prog
  same "$(./prog)" strong
done

# In partitions, LLVM drops the entry of an inline variable that it has put in another partition.
for n in 1 2 3 4 5 6; do
  echo "extern \"C\" int putchar(int); inline int v$n = putchar('$n'); int *p$n = &v$n;" > inline$n.cc
done
use_lto llvm
lto_cc -std=c++17 -fno-exceptions -fno-threadsafe-statics -c inline?.cc
lto_cc main.c inline?.o -Wl,--lto-partitions=3 -o prog
same "$(./prog)" 123456

# A header's constructor has the same name and body in every file, and they still stay together.
use_lto gcc
words=(e d c b a)
for word in "${words[@]}"; do lto_cc -c twins.c -DWORD="$word" -o "$word.o"; done
echo 'const char d[] = "d", e[] = "e";' > more.c
echo 'int printf(const char *, ...); __attribute__((constructor)) static void f(void) { printf("- "); }' | object native
for partition in none balanced max; do
  lto_cc main.c e.o d.o native.o c.o b.o a.o more.c -flto-partition=$partition -Wl,--report=report.txt -o prog
  same "$(./prog)" 'e d - c b a '
  [ $partition = max ] || lacks 'cannot be told' cat report.txt
done
