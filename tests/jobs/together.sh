# When nearly every ThinLTO job misses, the plugin compiles them all, and their entries are as good
# as Clang's.
# Targets: x86_64
# shellcheck source=tests/jobs/program.bash
source "${tests:?}/jobs/program.bash"
use_lto llvm-thin
make_program
lto_cc -c ./*.c

link() {
  lto_cc ./*.o -Wl,--perf,--lto-cache=cache -o prog > work 2> said
  lto_cc ./*.o -o plain 2> plain.said
  cmp prog plain
  diff said plain.said
}
# Jobs that ran together all have the same times.
runs() { grep '\.o: ran here' work | awk '{ print $1, $2 }' | sort -u | wc -l; }
edit() {
  sed -i "s/own = /own = 1 + /" "$@"
  lto_cc -c "$@"
}

link
same "$(fates 'ran here, since it is new') $(runs)" '13 1'
edit f3.c f7.c
link
same "$(fates cached) $(runs)" "$((13 - $(fates 'ran here'))) $(fates 'ran here')"
[ "$(fates cached)" -ge 9 ]
edit f{1..12}.c
link
same "$(fates 'ran here') $(runs)" '13 1'
has 'main.o: ran here, since nearly every other job missed' cat work

# A warning belongs to one job, and the plugin does not say which.
rm -r cache
echo 'void use(char *); void big(void) { char room[999]; use(room); }' > big.c
echo 'void use(char *room) {} void big(void), (*volatile keep)(void) __attribute__((used)) = big;' > use.c
lto_cc -Wframe-larger-than=100 -c big.c
lto_cc -fno-inline -O0 -c use.c
link
has 'frame size' cat said
edit f3.c
link
same "$(fates 'ran here') $(runs)" '15 15'
edit f3.c
link
has 'big.o: cached' cat work
has 'frame size' cat said
