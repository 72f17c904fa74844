# What is not an ordinary file is written to, not replaced.
echo ".globl _start; _start: $RETURN" | assemble a
weld --build-id a.o -o expected
mkfifo pipe
cat pipe > copy &
weld --build-id a.o -o pipe
wait $!
[ -p pipe ]
cmp copy expected

# The name - stands for the standard output, whichever way the file is made.
weld --build-id a.o -o - | cmp - expected
for option in -r --oformat=binary --compress-debug-sections=zlib; do
  weld "$option" a.o -o expected
  weld "$option" a.o -o - > copy
  cmp copy expected
done
[ ! -e - ]
refused 'cannot write the standard output: No space' weld a.o -o - > /dev/full

# What weld would otherwise print there goes to the standard error, and does not spoil the program.
weld a.o -o expected
for option in -v -M --trace --print-archive-stats=- --print-memory-usage; do
  weld "$option" a.o -o - 2> messages | cmp - expected
  same "$(sed 's/OUTPUT(.*//' messages)" "$(weld "$option" a.o -o other | sed 's/OUTPUT(.*//')"
done
