# Thread-local variables work in every model, dialect and code model, in every kind of output.
cat > use.c <<'EOF'
extern _Thread_local int theirs;
_Thread_local _Alignas(128) int aligned = 3;
static _Thread_local int first = 5, zeroed;
int bump(void) {
  if ((unsigned long)&aligned % 128) return -1;
  zeroed += 2;
  return ++theirs + ++aligned + ++first + zeroed;
}
EOF
echo '_Thread_local char pad = 1; _Thread_local int theirs = 100;' | object theirs -fPIC
cc -shared theirs.o -o libtheirs.so
object main <<'EOF'
#include <pthread.h>
int bump(void);
static void *run(void *unused) { return (void *)(long)(bump() == 113 && bump() == 118); }
int main(void) {
  void *result;
  pthread_t thread;
  pthread_create(&thread, 0, run, 0);
  pthread_join(thread, &result);
  return !(result && run(0));
}
EOF
# RISC-V's compilers leave no way to take the call out, and Arm's do only with descriptors.
is_relaxed() {
  [[ $TARGET == riscv64 || $TARGET == armhf && ${flags[*]} == *dynamic* ]] ||
    lacks 'call .*\*|tls_get_addr|\sbl[rx]\s|\sbl\s.*tlsdesc' code_of bump prog
}
while read -ra flags; do
  case $TARGET:${flags[*]} in
    x86_64:*large | *86*:*gnu2* | armhf:*gnu2* | aarch64:*trad* | aarch64:*tiny*) ;;
    *large | *dialect* | *tiny*) continue ;;
  esac
  gcc -O2 -fPIC "${flags[@]}" -c use.c
  for kind in "${KINDS[@]}"; do
    cc "$kind" main.o use.o theirs.o -o prog
    ./prog
    is_relaxed
  done
  cc main.o use.o -L. -ltheirs -o prog
  ./prog
  is_relaxed
  cc -shared use.o -L. -ltheirs -o libuse.so
  cc main.o -L. -luse -o prog
  ./prog
done <<'EOF'
-ftls-model=global-dynamic
-ftls-model=global-dynamic -O0
-ftls-model=global-dynamic -fno-plt
-ftls-model=global-dynamic -mcmodel=large
-ftls-model=initial-exec
-ftls-model=initial-exec -fno-plt
-mtls-dialect=gnu2
-mtls-dialect=gnu2 -O0
-mtls-dialect=trad
-mtls-dialect=trad -O0
-mcmodel=tiny
-mcmodel=tiny -ftls-model=initial-exec
EOF

gcc -O2 -ftls-model=local-exec -c use.c
cc main.o use.o theirs.o -o prog
./prog
refused 'use.o.*(TPOFF32|TLS_LE|TPREL).*recompile with -fPIC' cc -shared use.o theirs.o

# Local-dynamic code finds its module's block through a descriptor, and adds offsets to that.
[[ $TARGET != riscv64 && $TARGET != armhf ]] || exit 0
[ "$TARGET" = aarch64 ] && dialect=(-mllvm -aarch64-elf-ldtls-generation=1) || dialect=(-mtls-dialect=gnu2)
[[ $TARGET == *86* ]] && compiler=gcc || compiler=clang-22
$compiler -O2 -fPIC "${dialect[@]}" -c use.c
has _TLS_MODULE_BASE_ nm use.o
for kind in "${KINDS[@]}"; do
  cc "$kind" main.o use.o theirs.o -o prog
  ./prog
done
cc -shared use.o theirs.o -o libuse.so
cc main.o -L. -luse -o prog
./prog
