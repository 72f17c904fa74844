# --print-dependencies says who uses whose symbols, and --print-archive-stats how much of each
# archive is linked.
object main -fPIC -ffunction-sections <<'EOF'
extern int data;
int f(void), shared(void);
__attribute__((weak)) int optional(void), nowhere(void);
int back(void) { return 1; }
int _start(void) { return f() + f() + data + optional() + nowhere() + shared() + back(); }
EOF
echo 'int data = 1; int f(void) { return 2; } int optional(void) { return 3; }' | object f -ffunction-sections
echo 'int unused;' | object unused
echo 'static int no_symbols;' | object empty
echo 'Not an object.' > notes
archive f f.o unused.o empty.o notes
archive whole empty.o
echo 'int back(void); int shared(void) { return back(); }' | library shared -nostdlib

weld main.o libf.a libshared.so --print-dependencies > table
same "$(sed '/^#/d; /^$/d; /_GLOBAL_OFFSET_TABLE_/d' table | sort | tr '\t' ' ')" 'libshared.so main.o:(.text.back) u back
main.o:(.text._start) libf.a(f.o):(.data) u data
main.o:(.text._start) libf.a(f.o):(.text.f) u f
main.o:(.text._start) libf.a(f.o):(.text.optional) w optional
main.o:(.text._start) libshared.so u shared'

weld main.o libf.a libshared.so libf.a --whole-archive libwhole.a --print-archive-stats=stats
same "$(cat stats)" $'members\textracted\tarchive\n3\t1\tlibf.a\n3\t0\tlibf.a\n1\t1\tlibwhole.a'
refused 'libf.a is both an input and a report' weld main.o libf.a libshared.so --print-archive-stats=libf.a

use_lto gcc
echo 'int f(void) { return 0; }' | lto_cc -c -xc - -o f.o
lto_archive f f.o unused.o
has $'^2\t1\tlibf.a$' lto_cc -xc - -xnone libf.a -Wl,--print-archive-stats=- <<< 'int f(void); int main(void) { return f(); }'
