# Constructors and destructors run in the order that they have without LTO, in any mix of files.
# Every source is called unit.cc, and its statics have the same names as the others'.
cat > unit.cc <<'SOURCE'
extern "C" int note(const char *);
static const char early[] = "0" NAME;
__attribute__((constructor(200))) static void first() { note(early); }
__attribute__((constructor)) static void zebra() { note("1" NAME); }
__attribute__((constructor)) void GLOBAL() { note("2" NAME); }
__attribute__((constructor)) static void alike() { note(NAME); }
__attribute__((constructor)) static void alike_too() { note(NAME); }
__attribute__((destructor)) static void stop() { note("3" NAME); }
__attribute__((destructor)) static void after() { note("4" NAME); }
__attribute__((destructor(200))) static void last() { note("5" NAME); }
__attribute__((constructor, destructor)) static void both() { note("7" NAME); }
static int plain = note("6" NAME);
inline int everywhere = note("inline");
template <int> struct Holder { static int value; };
template <int N> int Holder<N>::value = note(N == 1 ? "T1" : N == 2 ? "T2" : "T3");
static int *use __attribute__((used)) = &Holder<NUMBER>::value;
SOURCE
cat > main.c <<'SOURCE'
int printf(const char *, ...);
int note(const char *text) { return printf("%s ", text); }
int folded(int);
int main(void) { return folded(0); }
SOURCE
echo 'int folded(int x) { return x; }' > folded.c

# units COMMAND... makes a/unit.o to d/unit.o.
units() {
  local number=0 name
  for name in a b c d; do
    mkdir -p $name
    cp unit.cc $name
    (cd $name && "$@" -std=c++17 -fPIC -fno-exceptions -fno-threadsafe-statics -c unit.cc -DNAME="\"$name\"" -DGLOBAL=start_$name -DNUMBER=$((number % 3 + 1)))
    number=$((number + 1))
  done
}

for mode in "${LTO_MODES[@]}"; do
  use_lto "$mode"
  units lto_cc -fno-lto
  for name in a b c d; do mv $name/unit.o $name.o; done
  lto_cc -fno-lto -c main.c folded.c
  gcc -fuse-ld=bfd main.o folded.o a.o b.o c.o d.o -o plain
  expected=$(./plain)
  units lto_cc
  lto_cc -fPIC -c main.c folded.c

  # in_order ARGUMENT... also checks that nothing is printed, and that no file was compiled alone.
  in_order() {
    lto_cc -Werror -Wl,--fatal-warnings,--perf main.o folded.o "$@" -o prog > work 2> messages
    same "$(./prog)" "$expected"
    same "$(cat messages)" ''
    same "$(count ' (GCC|LLVM): ' work)" 1
  }
  in_order {a,b,c,d}/unit.o
  lacks folded code_of main prog
  in_order a/unit.o b.o c/unit.o d.o -s -Wl,--gc-sections
  lto_archive cd c.o d/unit.o
  for _ in cold warm; do
    in_order a.o b/unit.o -Wl,--whole-archive libcd.a -Wl,--no-whole-archive,--lto-cache=cache
  done
  has 'main.o and .* more: cached' cat work
  [ "$mode" != gcc ] || in_order {a,b}/unit.o c.o d/unit.o -flto-partition=max -fmessage-length=20

  lto_cc -shared a/unit.o b.o {c,d}/unit.o -o libunits.so
  in_order -Wl,--no-as-needed libunits.so

  lto_cc {a,b,c,d}/unit.o main.o folded.o -Wl,--wrap=_Z7start_bv,--defsym=__wrap__Z7start_bv=0 -o prog
  same "$(./prog)" "$expected"

  # Even without LTO, -r parts the entries that are in a COMDAT group from the others.
  gcc -fuse-ld=bfd -r a.o b.o c.o -o part.o
  gcc -fuse-ld=bfd part.o d.o -xc main.c folded.c -o plain
  expected=$(./plain)
  lto_cc -r a/unit.o b.o c/unit.o -o part.o
  in_order part.o d/unit.o
  if [ "$mode" = gcc ]; then
    lto_cc -r {a,b,c}/unit.o -o part.o
    in_order part.o d/unit.o
  fi
done
