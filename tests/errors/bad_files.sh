# A file that is missing or of the wrong kind is named, with the cause.
# Targets: x86_64
echo '.globl _start; _start: call f' | assemble a
echo '.globl f; f: ret' | assemble f
refused 'cannot open none.o: No such file' weld none.o
refused 'cannot open \.: Is a directory' weld .
refused 'cannot find -lnone' weld a.o -lnone
refused 'cannot read version script none' weld a.o --version-script none
printf 'junk\0junk' > junk
refused 'junk: file format not recognised' weld junk
echo nop | as --32 -o narrow.o
refused 'narrow.o: not a file for x86-64: it is for i386' weld a.o narrow.o
weld a.o f.o -o prog
refused 'prog: an executable cannot be linked' weld prog
weld -shared f.o -o libf.so
refused 'libf.so: a static link cannot use a shared library' weld -static a.o libf.so
head -c 200 f.o > cut.o
refused 'cut.o: it is cut short' weld cut.o
archive f f.o
head -c 300 libf.a > libcut.a
refused 'libcut.a: the archive is cut short' weld a.o libcut.a
ar rcsT thin.a f.o
rm f.o
refused 'thin.a\(f.o\): cannot open f.o' weld a.o thin.a
cp a.o saved.o
refused 'a.o is both an input and the output' weld a.o -o ./a.o
cmp a.o saved.o
mv libf.so libonly.so.1
refused 'there is ./libonly.so.1, which is for running programs' weld a.o -L. -lonly
refused "there is ./libf.a, but -l adds the 'lib' itself" weld a.o -L. -llibf

echo '.globl first; first:' | assemble first
echo '.globl second; second:' | assemble second
head -c 3 first.o > stump.o
refused 'stump.o: the file is cut short' weld stump.o
ar rcs libtwo.a first.o second.o
truncate -s -$(($(stat -c %s second.o) + 60)) libtwo.a
refused 'libtwo.a: the archive is cut short' weld -shared --whole-archive libtwo.a

# Each count and offset in a library's list of needed versions is made to lead out of it.
echo 'int puts(const char *); int greet(void) { return puts(""); }' | library greet
weld -shared first.o libgreet.so
for field in 2 8 12; do
  cp libgreet.so libbad.so
  printf '\377\177' | overwrite libbad.so .gnu.version_r $field
  refused 'libbad.so: its list of needed versions is damaged' weld -shared first.o libbad.so
done
