# Whenever a link is killed, the output's name shows a whole file or none.
echo '.globl _start; _start: .fill 60000000, 1, 1' | assemble big
weld big.o -o expected
mkdir out
interrupted=0
for signal in TERM KILL; do
  for _ in 1 2 3; do
    "$WELD" big.o -o out/prog &
    # Wait for the temporary file, so that the signal comes during the writing.
    until compgen -G 'out/.weld-*' > /dev/null || ! kill -0 $! 2> /dev/null; do :; done
    kill -$signal $! || true
    wait $! || { same $? $((128 + $(kill -l $signal))); interrupted=$((interrupted + 1)); }
    [ ! -e out/prog ] || cmp out/prog expected
    [ $signal = KILL ] || same "$(find out -name '.weld-*')" ""
    rm -f out/.weld-*
    cp expected out/prog
  done
done
[ $interrupted -gt 0 ] || skip 'every link ended before its signal came'
