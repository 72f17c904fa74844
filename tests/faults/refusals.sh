# A system that refuses a call which weld can do without, or that cuts transfers short, gets the
# same output as any other.
# Targets: x86_64
# A sanitizer must be loaded first, and cannot be traced.
if is_sanitized; then skip 'the sanitizers need the system calls that this refuses'; fi
strace -o /dev/null true || skip 'strace cannot trace here'

echo ".globl _start; _start: $(exit_code 4)" | assemble small
echo ".globl _start; _start: $(exit_code 4); .fill 3000000, 1, 7" | assemble large
mkdir out

# injecting FAULT INPUT [STRACE OPTION...] links with no previous output, and then over one.
injecting() {
  weld "$2.o" -o expected
  for _ in fresh again; do
    strace -f -o calls -e "inject=$1" "${@:3}" "$WELD" "$2.o" -o out/prog
    cmp out/prog expected
    exits 4 out/prog
    same "$(ls -A out)" prog
    head -c 4000000 /dev/urandom > out/prog
  done
  has INJECTED cat calls
  rm out/prog
}
for input in small large; do
  for error in ENOSYS EPERM EINVAL EOPNOTSUPP EINTR; do injecting fallocate:error=$error $input; done
  for error in EBUSY EXDEV; do injecting rename:error=$error $input; done
done
for call in link mkdir inotify_init1 inotify_add_watch ftruncate; do
  # The test's folder may be on a file system where no file is reused.
  case $(stat -f -c %T .) in ext2/ext3 | xfs | tmpfs) injecting $call:error=EPERM large ;; esac
done
for error in ENODEV ENOMEM EPERM; do injecting mmap:error=$error large -P "$PWD/large.o"; done
strace -o calls -e mmap "$WELD" large.o -o out/prog
injecting "mmap:error=ENODEV:when=$(grep -n MAP_SHARED calls | tail -n 1 | cut -d: -f1)" large

for error in ENOSPC EDQUOT; do
  cp expected out/prog
  refused 'cannot write out/prog' strace -o calls -e inject=fallocate:error=$error "$WELD" large.o -o out/prog
  cmp out/prog expected
done

gcc -D_GNU_SOURCE -shared -fPIC "${tests:?}/faults/stutter.c" -o stutter.so
stuttering() { LD_PRELOAD=$PWD/stutter.so "$WELD" "$@"; }
weld small.o -o expected
echo small.o > arguments
stuttering @arguments -o out/prog
cmp out/prog expected
stuttering <(cat small.o) -o /dev/stdout | cmp - expected
echo 'void absent(void); void _start(void) { absent(); }' | object caller -g
refused 'in _start at .*:1' stuttering caller.o

mkdir tools
printf '#!/bin/sh\nLD_PRELOAD=%s exec %s "$@"\n' "$PWD/stutter.so" "$WELD" > tools/ld
chmod +x tools/ld
echo 'int main(void) { return 5; }' > main.c
for mode in gcc llvm-thin; do
  use_lto $mode
  lto_cc -c main.c
  for _ in miss hit; do
    LD_DIR=$PWD/tools lto_cc main.o -Wl,--lto-cache=cache-$mode -o prog
    exits 5 ./prog
  done
  has 'links +1 hits, 1 misses' stuttering --lto-cache=cache-$mode --lto-cache-stats
done
