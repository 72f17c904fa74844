# What every test script may use. A test fails at the first command that fails.
set -Eeuo pipefail
export LC_ALL=C LD_LIBRARY_PATH=.
unset MAKEFLAGS MFLAGS

WELD=$BUILD/weld
LD_DIR=$BUILD/libexec/weld
CLANG=${CLANG:-clang}
# For what only recent versions of LLVM can do.
NEW_CLANG=clang-22
[[ $CLANG != clang-2[3-9] ]] || NEW_CLANG=$CLANG
use_new_clang() { CLANG=$NEW_CLANG; }
previous_gcc() { echo "gcc-$(($(gcc -dumpversion) - 1))"; }

# For another processor, the usual names of the tools stand for those that suit it.
stand_in() {
  printf '#!/bin/sh\nexec %s %s "$@"\n' "$(command -v "$2")" "${*:3}" > "$PWD/.tools/$1"
  chmod +x "$PWD/.tools/$1"
}
if [ "${TARGET:=x86_64}" != x86_64 ]; then
  mkdir .tools
  if [ "$TARGET" = i386 ]; then
    for tool in gcc g++ "$CLANG" clang-22; do stand_in "$tool" "$tool" -m32 -idirafter /usr/include/x86_64-linux-gnu; done
    stand_in as as --32
    stand_in ld.bfd ld.bfd -m elf_i386
  else
    for tool in gcc g++ gcc-ar as ld.bfd ar ranlib nm objdump objcopy strip addr2line; do
      stand_in "$tool" "$TRIPLET-$tool"
    done
    stand_in cc "$TRIPLET-gcc"
    for tool in "$CLANG" clang-22; do stand_in "$tool" "$tool" --target="$TRIPLET"; done
    stand_in gdb gdb-multiarch
  fi
  PATH=$PWD/.tools:$PATH
fi

# Left to itself weld would use one thread for links as small as these.
THREADS=--threads=3

weld() { "$WELD" $THREADS "$@"; }
cc() { gcc -B"$LD_DIR" -Wl,$THREADS "$@"; }
cxx() { g++ -B"$LD_DIR" -Wl,$THREADS "$@"; }
llvm_cc() { "$CLANG" -Qunused-arguments --ld-path="$LD_DIR/ld" -Wl,$THREADS "$@"; }
llvm_tool() { "$("$CLANG" -print-prog-name="llvm-$1")" "${@:2}"; }
llvm_ar() { llvm_tool ar "$@"; }

# object NAME [FLAG...] compiles the C on standard input into NAME.o, and assemble the assembly.
object() { gcc -c -xc - -o "$1.o" "${@:2}"; }
assemble() { gcc -c -xassembler - -Wa,--noexecstack -o "$1.o" "${@:2}"; }

# Binutils 2.44 and later refuse unusual instructions with TLS relocations, which older objects have.
assemble_any_tls() {
  if as -mtls-check=no --version &> /dev/null; then assemble "$1" -Wa,-mtls-check=no; else assemble "$1"; fi
}

# library NAME [FLAG...] makes the C on standard input into libNAME.so.
library() { cc -shared -fPIC -xc - -xnone -o "lib$1.so" "${@:2}"; }

# archive NAME OBJECT... makes libNAME.a.
archive() { rm -f "lib$1.a" && ar rcs "lib$1.a" "${@:2}"; }

# What differs from one processor to the next. CALL, JUMP and RETURN are instructions, and CALLS is
# a pattern for the first two. WORD is the size of an address, and REL is the form of relocations, as
# section names spell it. exit_code STATUS prints assembly that ends the process, and returning NUMBER
# a function that returns that.
#
# Assembly for every processor says %progbits, since @ starts a comment on Arm. It also gives a label
# that C calls the type %function, which tells an Arm function from a Thumb one.
# shellcheck disable=SC2034
RETURN=ret WORD=8 REL=rela
# shellcheck disable=SC2034
case $TARGET in
  x86_64)
    CALL=call JUMP=jmp CALLS='(call|jmp)' EMULATION=elf_x86_64
    exit_code() { echo "mov \$60, %eax; mov \$$1, %edi; syscall"; }
    returning() { echo "mov \$$1, %eax; ret"; }
    ;;
  i386)
    CALL=call JUMP=jmp CALLS='(call|jmp)' EMULATION=elf_i386 WORD=4 REL=rel
    exit_code() { echo "mov \$1, %eax; mov \$$1, %ebx; int \$0x80"; }
    returning() { echo "mov \$$1, %eax; ret"; }
    ;;
  aarch64)
    CALL=bl JUMP=b CALLS='\s(bl|b)\s' EMULATION=aarch64linux
    exit_code() { echo "mov x8, 93; mov x0, $1; svc 0"; }
    returning() { echo "mov w0, $1; ret"; }
    ;;
  armhf)
    CALL=bl JUMP=b CALLS='\s(bl|blx|b|b\.[nw])\s' EMULATION=armelf_linux_eabi RETURN='bx lr' WORD=4 REL=rel
    exit_code() { echo "mov r7, #1; mov r0, #$1; svc 0"; }
    returning() { echo "mov r0, #$1; bx lr"; }
    ;;
  riscv64)
    CALL=call JUMP=tail CALLS='\s(jal|jalr|j|jr)\s' EMULATION=elf64lriscv
    exit_code() { echo "li a7, 93; li a0, $1; ecall"; }
    returning() { echo "li a0, $1; ret"; }
    ;;
esac

# preloading LIBRARY COMMAND...
preloading() {
  if [ -n "${EMULATOR:-}" ]; then env -u QEMU_UNSET_ENV QEMU_SET_ENV="LD_PRELOAD=$1" "${@:2}"; else LD_PRELOAD=$1 "${@:2}"; fi
}

# debug PROGRAM STOP COMMAND... runs a program in gdb until STOP, and then gives gdb the commands.
debug() {
  local start=(-ex "$2" -ex run) commands=() command
  for command in "${@:3}"; do commands+=(-ex "$command"); done
  if [ -n "${EMULATOR:-}" ]; then
    rm -f socket
    "$EMULATOR" -g socket "$1" &
    until [ -S socket ]; do sleep 0.05; done
    start=(-ex "set sysroot $QEMU_LD_PREFIX" -ex 'set solib-search-path .' -ex 'target remote socket' -ex "$2" -ex continue)
  fi
  gdb -batch -nx "${start[@]}" "${commands[@]}" -ex kill "$1" 2>&1
}

# A subshell's status is often lost, so it tells the test's own shell to end.
fail() {
  echo "$*" >&2
  [ $BASHPID = $$ ] || kill -USR1 $$
  exit 1
}
trap 'exit 1' USR1

# Bash turns -e off inside $(...), and drops its status when it is an argument. This trap fails the
# test instead. Status 141 is SIGPIPE, which only means that a reader such as head had seen enough.
# It also keeps a program's status of 77 from passing for a skip.
on_error() {
  if [ $BASHPID = $$ ]; then
    [[ $1 != 77 || $- != *e* ]] || fail "status 77: $2"
  else
    [[ $1 == 141 || $- == *e* ]] || fail "status $1 inside \$(...): $2"
  fi
}
trap '{ on_error $? "$BASH_COMMAND"; } 9> /dev/null' ERR # 9 is the trace

# skip REASON ends a test that cannot run here. After skip_part REASON the test goes on, and counts
# as skipped unless it fails.
skip_part() { echo "$*" >> "$SKIP_REASONS"; }
skip() { skip_part "$@"; exit 77; }

same() { [ "$1" = "$2" ] || fail "expected '$2', got '$1'"; }

# has PATTERN COMMAND... and lacks PATTERN COMMAND... look in what a command prints.
has() { "${@:2}" > printed; grep -qE -- "$1" printed || fail "no '$1' in: $(head -n 40 printed)"; }
lacks() { "${@:2}" > printed; [ "$(count "$1" printed)" = 0 ] || fail "unexpected '$1': $(grep -E -- "$1" printed)"; }

# count PATTERN [FILE] prints how many lines match. Unlike grep -c, it succeeds if none does.
count() { grep -cE -- "$@" || [ $? = 1 ]; }

# exits STATUS COMMAND...
exits() {
  local status=0
  "${@:2}" || status=$?
  same $status "$1"
}

# refused PATTERN COMMAND... expects status 1 and such a message, which it leaves in ./errors.
refused() {
  exits 1 "${@:2}" 2> errors
  grep -qE -- "$1" errors || fail "no '$1' in: $(cat errors)"
  ! grep -E 'terminated with signal|Sanitizer|runtime error' errors || fail "weld crashed"
}

# survives CASE COMMAND... expects success, or status 1 with an error message.
survives() {
  local status=0
  "${@:2}" 2> errors || status=$?
  [ $status = 0 ] || { [ $status = 1 ] && grep -q '^weld: error: ' errors && ! grep -qE 'Sanitizer|runtime error' errors; } ||
    fail "$1: status $status: $(cat errors)"
}

# How many processors the test may use, by its affinity and by the quota of each control group that
# it is in. The quota is "TIME PERIOD" in one file in version 2, and in two files in version 1.
processors() {
  local most controllers path folder time period
  most=$(nproc)
  while IFS=: read -r _ controllers path; do
    folder=/sys/fs/cgroup/$controllers$path
    while [ "$folder" != /sys/fs ]; do
      read -r time period <<< "$(cat "$folder"/cpu.{max,cfs_quota_us,cfs_period_us} 2> /dev/null | xargs || true)"
      [[ $time != [0-9]* ]] || most=$((time < most * period ? (time + period - 1) / period : most))
      folder=${folder%/*}
    done
  done < /proc/self/cgroup
  echo "$most"
}

is_sanitized() { grep -qa '__[at]san_init' "$WELD"; }
linked_by_weld() { has '\] +weld [0-9]' readelf -p .comment "$1"; }

# eu-elflint wants RISC-V's global pointer in .sdata, which a program need not have.
complaints_about() { { eu-elflint --gnu-ld "$1" 2>&1 || [ $? = 1 ]; } | sed '/^No errors/d; /__global_pointer/d'; }
well_formed() { same "$(complaints_about "$1")" ''; }

# overwrite FILE SECTION OFFSET puts its input into the first section whose name starts like that.
overwrite() {
  local start
  start=$(readelf -SW "$1" | sed 's/^.*\] //' | awk -v name="^$2" '$1 ~ name { print $4; exit }')
  [ -n "$start" ] || fail "$1 has no section $2"
  dd of="$1" bs=1 seek=$((0x$start + $3)) conv=notrunc status=none
}

# address_of SYMBOL FILE
address_of() {
  local digits
  digits=$(nm "$2" | awk -v name="$1" '$3 == name { print $1 }')
  [[ $digits =~ ^[0-9a-f]+$ ]] || fail "$2 does not define $1 exactly once"
  echo $((0x$digits))
}

exports() { nm -D --defined-only "$1" | awk '$2 != "A" && $3 != "_IO_stdin_used" && $3 != "__global_pointer$" { print $3 }' | sort | xargs; }
needed() { readelf -dW "$1" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p' | xargs; }
code_of() {
  local code
  code=$(objdump -d --no-show-raw-insn --disassemble="$1" "$2")
  [[ $code == *'>:'* ]] || fail "$2 has no code for $1"
  echo "$code"
}

# The flags for each kind of executable.
# shellcheck disable=SC2034
KINDS=(-pie -no-pie -static -static-pie)
# For Arm and RISC-V, an older C library has no start-up file for a static PIE.
[[ $TARGET != armhf && $TARGET != riscv64 || $(gcc -print-file-name=rcrt1.o) == /* ]] || unset 'KINDS[3]'

# Each way to do LTO. After use_lto MODE, lto_cc compiles and links that way, and lto_archive archives.
# shellcheck disable=SC2034
LTO_MODES=(gcc gcc-unpartitioned llvm llvm-thin)
use_lto() { lto_mode=$1; }
lto_cc() {
  case $lto_mode in
    gcc) cc -O2 -flto "$@" ;;
    gcc-unpartitioned) cc -O2 -flto -flto-partition=none "$@" ;;
    llvm) llvm_cc -O2 -flto "$@" ;;
    llvm-thin) llvm_cc -O2 -flto=thin "$@" ;;
  esac
}
lto_archive() {
  rm -f "lib$1.a"
  if [[ $lto_mode == gcc* ]]; then gcc-ar rcs "lib$1.a" "${@:2}"; else llvm_ar rcs "lib$1.a" "${@:2}"; fi
}
