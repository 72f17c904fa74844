# What is not an ordinary file is written to, not replaced.
echo '.globl _start; _start: ret' | assemble a
weld --build-id a.o -o expected
mkfifo pipe
cat pipe > copy &
weld --build-id a.o -o pipe
wait $!
[ -p pipe ]
cmp copy expected
