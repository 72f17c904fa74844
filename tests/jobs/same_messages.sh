# The cache and a distributor give the messages and the status that the compiler alone gives.
# Targets: x86_64
# shellcheck source=tests/jobs/compare.bash
source "${tests:?}/jobs/compare.bash"
echo 'void use(char *room) { *room = 0; }' | object use
echo 'void use(char *); int two(void); int main(void) { char room[999]; use(room); return two(); }' > main.c
echo 'int two(void) { return 2; }' > two.c
echo '__attribute__((constructor)) void noisy(void) { __asm__(".warning \"mind\""); }' > noisy.c

# Each module keeps its own triple, as when Rust meets C.
use_lto llvm-thin
lto_cc --target=x86_64-pc-linux-gnu -c main.c noisy.c
lto_cc --target=x86_64-unknown-linux-gnu -fno-inline -c two.c
unchanged lto_cc main.o two.o use.o -Wl,--fatal-warnings
same "$(cat plain.said)" ''

# Importing across triples draws a warning, which has the names that this link has for the files.
lto_cc --target=x86_64-pc-linux-gnu -Wframe-larger-than=100 -c main.c
lto_cc --target=x86_64-unknown-linux-gnu -c two.c
unchanged lto_cc main.o two.o use.o
has "'two.o' is 'x86_64-unknown-linux-gnu' whereas 'main.o' is" cat plain.said
has 'frame size' cat plain.said
has 'main.o: ran here' cat cold.work
lto_cc main.o two.o use.o -Wl,"$DISTRIBUTOR",--lto-distributor-arg=prints 2> said
diff plain.said said
cp two.o other.o
has 'LLVM: .*: cached' lto_cc main.o other.o use.o -Wl,--perf,--lto-cache=cache 2> said
has "'other.o' is" cat said
unchanged lto_cc main.o two.o use.o -Wl,--fatal-warnings
has 'status 1' cat plain.said

# The warning goes with its cause, though main.o's code after importing is as it was.
lto_cc --target=x86_64-pc-linux-gnu -c two.c
unchanged lto_cc main.o two.o use.o
lacks triples cat plain.said

unchanged lto_cc main.o two.o noisy.o use.o
same "$(count 'warning: .*mind' plain.said)" 1
has 'as Clang words a message about noisy.o differently' cat cold.work

# The assembler's input has a random name.
use_lto gcc
echo '__asm__(".byte 999");' > noisy.c
lto_cc -c main.c two.c noisy.c
unchanged lto_cc -flto-partition=1to1 -Wframe-larger-than=100 main.o two.o noisy.o use.o
has '^<lto>.s:[0-9]+: Warning' cat plain.said
has 'frame size' cat plain.said
