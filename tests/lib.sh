# What every test script may use. A test fails at the first command that fails.
set -euo pipefail
export LC_ALL=C LD_LIBRARY_PATH=.
unset MAKEFLAGS MFLAGS

WELD=$BUILD/weld
LD_DIR=$BUILD/libexec/weld
CLANG=${CLANG:-clang}

# For another processor, the usual names of the tools stand for those that suit it.
stand_in() {
  printf '#!/bin/sh\nexec %s %s "$@"\n' "$(command -v "$2")" "${*:3}" > "$PWD/.tools/$1"
  chmod +x "$PWD/.tools/$1"
}
if [ "${TARGET:=x86_64}" = i386 ]; then
  mkdir .tools
  for tool in gcc g++ "$CLANG" clang-22; do stand_in "$tool" "$tool" -m32 -idirafter /usr/include/x86_64-linux-gnu; done
  stand_in as as --32
  stand_in ld.bfd ld.bfd -m elf_i386
  PATH=$PWD/.tools:$PATH
fi

# Left to itself weld would use one thread for links as small as these.
THREADS=--threads=3

weld() { "$WELD" $THREADS "$@"; }
cc() { gcc -B"$LD_DIR" -Wl,$THREADS "$@"; }
cxx() { g++ -B"$LD_DIR" -Wl,$THREADS "$@"; }
llvm_cc() { "$CLANG" -Qunused-arguments --ld-path="$LD_DIR/ld" -Wl,$THREADS "$@"; }
llvm_ar() { "$("$CLANG" -print-prog-name=llvm-ar)" "$@"; }

# object NAME [FLAG...] compiles the C on standard input into NAME.o, and assemble the assembly.
object() { gcc -c -xc - -o "$1.o" "${@:2}"; }
assemble() { gcc -c -xassembler - -Wa,--noexecstack -o "$1.o" "${@:2}"; }

# library NAME [FLAG...] makes the C on standard input into libNAME.so.
library() { cc -shared -fPIC -xc - -xnone -o "lib$1.so" "${@:2}"; }

# archive NAME OBJECT... makes libNAME.a.
archive() { rm -f "lib$1.a" && ar rcs "lib$1.a" "${@:2}"; }

# exit_code STATUS prints assembly that ends the process.
exit_code() {
  case $TARGET in
    x86_64) echo "mov \$60, %eax; mov \$$1, %edi; syscall" ;;
    i386) echo "mov \$1, %eax; mov \$$1, %ebx; int \$0x80" ;;
  esac
}

fail() { echo "$*" >&2; exit 1; }
same() { [ "$1" = "$2" ] || fail "expected '$2', got '$1'"; }

# has PATTERN COMMAND... and lacks PATTERN COMMAND... look in what a command prints.
has() { "${@:2}" > printed; grep -qE -- "$1" printed || fail "no '$1' in: $(head -n 40 printed)"; }
lacks() { "${@:2}" > printed; ! grep -E -- "$1" printed || fail "unexpected '$1'"; }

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

linked_by_weld() { has '\] +weld [0-9]' readelf -p .comment "$1"; }

# address_of SYMBOL FILE
address_of() { echo $((0x$(nm "$2" | awk -v name="$1" '$3 == name { print $1 }'))); }

exports() { nm -D --defined-only "$1" | awk '$2 != "A" && $3 != "_IO_stdin_used" { print $3 }' | sort | xargs; }
needed() { readelf -dW "$1" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p' | xargs; }
code_of() { objdump -d --no-show-raw-insn --disassemble="$1" "$2"; }

# The flags for each kind of executable.
# shellcheck disable=SC2034
KINDS=(-pie -no-pie -static -static-pie)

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
