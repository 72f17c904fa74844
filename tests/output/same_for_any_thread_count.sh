# A link's output, messages and status do not depend on how many threads made it. They are those of
# one thread of the build in REFERENCE_BUILD, which is by default the one under test.
reference=$(realpath "${REFERENCE_BUILD:-$BUILD}")

# record NAME THREADS COMMAND... leaves all that a link makes in the folder NAME.
record() {
  local status=0
  rm -rf "$1" made
  mkdir made
  THREADS=--threads=$2 "${@:3}" -o made/out > made/printed 2> made/errors || status=$?
  echo $status > made/status
  mv made "$1"
}
# agree STATUS COMMAND...
agree() {
  WELD=$reference/weld LD_DIR=$reference/libexec/weld record expected 1 "${@:2}"
  same "$(cat expected/status)" "$1"
  for threads in 2 7; do
    record actual $threads "${@:2}"
    diff -r expected actual
  done
}

cat > part.cc <<'EOF'
#include <stdexcept>
#include <string>
#define JOIN(a, b) a##b
#define OWN(name, n) JOIN(name, n)
inline int &counter() { static int n; return n; }
template <int K> __attribute__((noinline)) int twin(int n) { return n ? 3 * twin<K>(n - 1) : counter(); }
thread_local int OWN(depth, N) = N;
const char *OWN(words, N)[] = {"the linker", "linker", "r", __FILE__};
int OWN(unused, N)() { return twin<N + 10>(N); }
int OWN(work, N)(int n) {
  try { if (n) throw std::runtime_error(OWN(words, N)[n]); } catch (std::exception &e) { n = std::string(e.what()).size(); }
  return twin<N>(n) + OWN(depth, N)++;
}
EOF
for n in 1 2 3 4; do g++ -g -O1 -fPIC -ffunction-sections -fdata-sections -DN=$n -c part.cc -o part$n.o; done
echo 'int work1(int), work2(int), work3(int), work4(int); int main(int n, char **) { return work1(n) + work2(n) + work3(n) + work4(n); }' |
  g++ -g -fPIC -c -xc++ - -o main.o
archive parts part3.o part4.o
inputs=(main.o part1.o part2.o libparts.a)

agree 0 cxx -static "${inputs[@]}" -Wl,--build-id,-Map=made/map,--why-extract=-
agree 0 cxx "${KINDS[-1]}" "${inputs[@]}" -Wl,--gc-sections,--print-gc-sections,--icf=all,--print-icf-sections,-O2,--why-live='*personality*'
has 'removing identical section' cat expected/printed
agree 0 cxx -shared -static-libstdc++ "${inputs[@]}" -Wl,--hash-style=both,--build-id,-z,pack-relative-relocs
agree 0 cxx -no-pie "${inputs[@]}" -Wl,--emit-relocs,--icf=safe,--gdb-index,--compress-debug-sections=zlib
agree 0 cxx "${inputs[@]}" -Wl,--shuffle-sections='*=7',--sort-section=name,--cref
agree 0 weld -r "${inputs[@]}"
agree 0 weld -r --gc-sections -u main "${inputs[@]}"

agree 1 weld "${inputs[@]}" -e main --error-limit=0
has 'undefined symbol' cat expected/errors
agree 1 weld "${inputs[@]}" -e main --gc-sections --error-limit=5
agree 1 weld -shared part?.o part?.o --error-limit=7
has 'duplicate symbol' cat expected/errors
agree 1 weld main.o none{1..9}.o -lnone -lnothing
for n in 1 2 3 4; do head -c 1000 part$n.o > cut$n.o; done
agree 1 weld main.o cut?.o

# Many sections call the same functions, near and far: Arm and AArch64 need thunks, and RISC-V shortens calls.
for n in $(seq 40); do
  echo ".section .text.n$n, \"ax\"; .balign $((4 << n % 3)); near$n: $CALL near$((n * 7 % 40 + 1))"
  seq -f "$CALL far%g" 100
done | assemble near
seq 100 | sed 's/.*/.section .far.&, "ax"; .globl far&; far&: '"$RETURN/" | assemble far
echo 'SECTIONS { .text 0x400000 : { *(.text .text.*) } .far 0x20000000 : { *(.far.*) } }' > far.ld
agree 0 weld -e 0 -T far.ld near.o far.o
if [ "$TARGET" = aarch64 ]; then
  same "$(objdump -d expected/out | count '\sbr\s+x16')" 100
  agree 0 weld -e 0 -T far.ld near.o far.o -z force-bti --fix-cortex-a53-843419 --fix-cortex-a53-835769
elif [ "$TARGET" = armhf ]; then
  same "$(objdump -d expected/out | count '\sldr\s+pc,')" 100
fi
