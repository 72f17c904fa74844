# Bitcode whose symbol table is missing, or is newer than weld knows, is read through the plugin.
# Targets: x86_64
join() { "$("$CLANG" -print-prog-name=llvm-cat)" "${@:2}" -o "$1"; }
bitcode() { "$CLANG" -O2 -flto -fcommon -c -xc - -o "$1.o" "${@:2}"; }

bitcode main << 'END'
int twice(int), from_assembly(void), aligned[4], absent(void) __attribute__((weak));
extern int first[], last[];
int main(void) { return twice(20) + from_assembly() + (last - first) + !!absent + (unsigned long)aligned % 4096; }
END
bitcode twice <<< 'int twice(int n) { return 2 * n; } int aligned[1] __attribute__((aligned(4096)));'
bitcode rest << END
__asm__(".globl from_assembly; from_assembly: $(returning 1)");
int entry __attribute__((section(".entries"))) = 1;
END
echo 'SECTIONS { .entries : { first = .; KEEP(*(.entries)) last = .; } } INSERT AFTER .data;' > script
works() {
  cc -Wl,-T,script "$@" -o prog
  exits 42 ./prog
}
works main.o twice.o rest.o

for name in main twice rest; do join $name-bare.o $name.o; done
works main-bare.o twice-bare.o rest-bare.o
lacks twice code_of main prog

join all.o main.o twice.o rest.o
works all.o -Wl,--lto-cache=cache,--report=report.txt
llvm_ar rcs libindexed.a twice-bare.o rest-bare.o
works main.o libindexed.a
ar rcS libplain.a twice-bare.o rest-bare.o
works main.o libplain.a

bitcode thin -flto=thin <<< 'int twice(int n) { return 2 * n; } int aligned[1] __attribute__((aligned(4096)));'
join thin-bare.o -b thin.o
works main.o thin-bare.o rest.o -Wl,--lto-cache=cache

# The table starts with its version, and then the place of its producer in the strings.
python3 - << 'END'
import re

data = bytearray(open("twice.o", "rb").read())
starts = [m.start() for m in re.finditer(b"(?s)[\3\4]\0\0\0.\0\0\0.\0\0\0.\0\0\0\1\0\0\0", data)]
assert len(starts) == 1
data[starts[0] : starts[0] + 40] = bytes([99] + [0] * 39)
open("newer.o", "wb").write(data)
END
works main.o newer.o rest.o

refused 'twice-bare.o: .*no symbol table.*cannot load the plugin' weld -shared twice-bare.o --lto-llvm-plugin=./absent.so
cc -Wl,-T,script,--lto-llvm-plugin=./absent.so -xc - -xnone libplain.a -o prog <<< 'int first, last; int main(void) { return 0; }'
