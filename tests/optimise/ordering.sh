# Functions go in the order that a list, a call graph or a seed asks for.
for name in a b c d; do echo "__attribute__((noinline)) int $name(int n) { return n * '$name'; }"; done > parts.c
cat > main.c <<'EOF'
int a(int), b(int), c(int), d(int);
__attribute__((noinline)) static int own(int n) { for (int i = 0; i < 9999; i++) n = d(n); return n; }
int main(int n, char **argv) { return (a(n) + b(n) + c(n) + own(n)) * (n - 1); }
EOF
cc -O2 -ffunction-sections -c parts.c main.c
order() { ./prog; nm -n prog | awk '$3 ~ /^([abcd]|own|main)$/ { print $3 }' | xargs; }
link() { cc main.o parts.o "$@" -o prog; }

printf '\xef\xbb\xbfd\r\n  own  # local\r\n\r\nmain\r\nmissing\r\nb' > list
link -Wl,--symbol-ordering-file=list 2> warnings
same "$(order)" 'd own main b a c'
has 'list: the output has no symbol missing' cat warnings
link -Wl,--symbol-ordering-file=list,--no-warn-symbol-ordering,--fatal-warnings

printf 'd\nb c\nmain\nd\n' > list
link -Wl,--symbol-ordering-file=list 2> warnings
same "$(order)" 'd main own a b c'
has 'warning: list: the output has no symbol b c ' cat warnings
has 'warning: list: d is listed again' cat warnings
link -Wl,--symbol-ordering-file=list,--no-warn-symbol-ordering,--fatal-warnings

printf 'main c 1000\nc a 900\nb d 1\n' > calls
link -Wl,--call-graph-ordering-file=calls
same "$(order)" 'main c a b d own'
link -Wl,--call-graph-ordering-file=calls,--print-symbol-order=printed_order
same "$(xargs < printed_order)" 'main c a b d'
link -Wl,--symbol-ordering-file=printed_order
same "$(order)" 'main c a b d own'
link -Wl,--print-symbol-order=printed_order
same "$(wc -c < printed_order)" 0
refused calls link -Wl,--call-graph-ordering-file=calls,--print-symbol-order=calls
echo 'main c' > calls
refused "calls: expected CALLER CALLEE COUNT, but found 'main c'" link -Wl,--call-graph-ordering-file=calls

link -Wl,--shuffle-sections='.text.?=-1'
same "$(order)" 'main own d c b a'
for seed in 1 1 2 3 4; do
  link -Wl,--shuffle-sections="*=$seed"
  order
done > orders
same "$(head -n 2 orders | uniq | wc -l)" 1
[ "$(sort -u orders | wc -l)" -gt 2 ]

link -Wl,-z,keep-text-section-prefix
has ' \.text\.startup ' readelf -SW prog
./prog

# Clang leaves a profile's calls in a section.
cat > profile.s <<'EOF'
.cg_profile d, b, 5000
.cg_profile b, own_caller, 1
.section .text.own_caller,"ax"
own_caller: .byte 0
EOF
"$CLANG" -c -Wa,--noexecstack profile.s
link profile.o
same "$(order)" 'd b main own a c'
link profile.o -Wl,--no-call-graph-profile-sort
same "$(order)" 'main own a b c d'
