# A link that fails, early or while writing, leaves no partial file and no temporary one.
mkdir out
echo ".globl _start; _start: $CALL absent" | assemble undefined
[ "$WORD" = 8 ] && field=.long far=0x10000000000 || field=.short far=0x100000
echo ".globl _start; _start: $field far; .fill 2000000" | assemble overflow
echo '.globl _start; _start: .fill 2000000' | assemble good
refused absent weld undefined.o -o out/prog
refused 'out of range' weld --defsym=far=$far overflow.o -o out/prog
(ulimit -f 100; refused 'cannot write out/prog: File too large' weld good.o -o out/prog)
same "$(ls -A out)" ""

echo old > out/prog
refused absent weld undefined.o -o out/prog
same "$(cat out/prog)" old
refused 'cannot write out/none/prog: No such file' weld good.o -o out/none/prog
refused 'cannot write out: Is a directory' weld good.o -o out
