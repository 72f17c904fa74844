# No output or report is written over an input.
echo ".globl _start; _start: $RETURN" | assemble a
echo '{ local: *; };' > versions
echo 'x = 1;' > script
echo a.o > arguments
echo '.globl spare; spare:' | assemble spare
ar rcsT libthin.a a.o spare.o
tar -cf data.tar script
sha256sum a.o spare.o versions script arguments data.tar > sums
refused 'a.o is both an input and the output' weld libthin.a -o ./a.o
refused 'spare.o is both an input and the output' weld -r a.o libthin.a -o spare.o
refused 'spare.o is both an input and a report' weld libthin.a -Map=spare.o
refused 'versions is both' weld a.o --version-script=versions -o versions
refused 'script is both' weld a.o -T script -o script
refused 'arguments is both' weld @arguments -o arguments
for option in -Map --dependency-file --time-trace --separate-debug-file --lto-obj-path \
  --opt-remarks-filename --thinlto-index-only; do
  refused 'a.o is both an input and a report' weld a.o $option=a.o
done
refused 'a.o exists, and is not a tar file' weld a.o --reproduce=a.o
refused 'data.tar is both an input' weld a.o -b binary data.tar --reproduce=data.tar
sha256sum --quiet -c sums
weld a.o --time-trace script
refused 'name of two different outputs' weld a.o -o prog -Map=./prog
sha256sum --quiet -c sums
