# weld starts no more threads than the link, the processors and make's jobserver call for, and
# returns the tokens that it took.
# Targets: x86_64 i386
echo '.globl _start; _start: ret' | assemble tiny
echo '.globl _start; _start: .fill 60000000' | assemble big
echo '.globl _start; _start: .byte _start; .fill 60000000' | assemble bad
traced() { rm -f trace; "$@" --build-id --time-trace=trace; has '"main"' cat trace; }
has_helper() { traced "$@"; has helper cat trace; }
is_alone() { traced "$@"; lacks helper cat trace; }
first_processor=$(taskset -pc $$ | grep -oE ': [0-9]+' | tr -d ': ')

is_alone "$WELD" tiny.o
is_alone taskset -c "$first_processor" "$WELD" big.o
has_helper taskset -c "$first_processor" "$WELD" big.o --threads=2

[ "$(processors)" -gt 1 ] || skip 'with one processor, weld starts no helper unasked'
has_helper "$WELD" big.o

mkfifo tokens
exec 5<> tokens 6<> tokens
for address in 5,6 "fifo:$PWD/tokens"; do
  export MAKEFLAGS="-j3 --jobserver-auth=8,8 --jobserver-auth=$address"
  is_alone "$WELD" big.o
  printf xy >&6
  has_helper "$WELD" big.o
  has_helper "$WELD" big.o <&-
  refused 'out of range' "$WELD" bad.o
  printf . >&6
  read -rd . left <&5
  same "$(fold -w1 <<< "$left" | sort | xargs)" "x y"
done

# make names its pipe to every recipe, but closes it for most.
MAKEFLAGS='-j3 --jobserver-auth=5,6' has_helper "$WELD" big.o 5<&- 6<&-
