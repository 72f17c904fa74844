# A library's reference to a version is met by that version and by no other.
echo 'V1 { f; local: *; };' > one
echo 'V1 { f; };' > exported
echo 'int f(void) { return 1; }' > f.c
library f -Wl,--version-script=one,-soname,libf.so < f.c
echo 'int f(void); int use(void) { return f(); }' | library use -L. -lf
echo 'int use(void); int main(void) { return use(); }' | object main
link() { cc main.o -L. -Wl,-rpath-link,. -o prog "$@"; }

# The program may replace it, under either name.
echo 'int f(void) { return 2; }' | object plain
echo '__attribute__((symver("f@V1"))) int mine(void) { return 3; }' | object old
link plain.o -luse
exits 2 ./prog
link old.o -luse -Wl,--version-script=exported
exits 3 ./prog

# So may a script, and the program's own makes another library needless.
echo 'int mine(void) { return 5; }' | object mine
echo 'PROVIDE(f = mine);' > provide.ld
link mine.o -luse -Wl,--no-as-needed -lf provide.ld
exits 5 ./prog
library other -Wl,--version-script=one < f.c
link plain.o -Wl,--as-needed -luse -lother
lacks libother.so needed prog

# An old version is no business of the program's plain name.
echo '__attribute__((symver("f@V1"))) int f1(void) { return 1; }' | library f -Wl,--version-script=one,-soname,libf.so
link plain.o -luse
exits 1 ./prog

# When it has left its library, it is missed, or found in another or in an archive.
echo 'V1 { g; }; V2 { f; };' > moved
echo 'int g; int f(void) { return 9; }' | library f -Wl,--version-script=moved,-soname,libf.so
refused 'undefined symbol: f@V1' link -luse
has libuse.so cat errors
link -luse -Wl,--allow-shlib-undefined
library other -Wl,--version-script=one < f.c
link -Wl,--as-needed -luse -lother
has libother.so needed prog
exits 1 ./prog
echo '__attribute__((symver("f@@V1"))) int member(void) { return 4; }' | object member
archive member member.o
link -luse -lmember -Wl,--version-script=exported
exits 4 ./prog

# An archive is not searched for a version that a library before it has.
echo 'int g(void); __asm__(".symver g, f@V1"); int main(void) { return g(); }' | object main
link -lother -lmember
exits 1 ./prog

# That holds whichever of them has it as the default, and a member that is taken beats a library.
archive old old.o
link -lother -lold
exits 1 ./prog
echo '__attribute__((symver("f@V1"))) int f1(void) { return 1; }' | library other -Wl,--version-script=one
link -lmember -Wl,--no-as-needed -lother -Wl,--version-script=exported
exits 4 ./prog
