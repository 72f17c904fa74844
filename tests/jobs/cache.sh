# The cache spares the compilers whatever has not changed, and never changes the program.
# shellcheck source=tests/jobs/program.bash
source "${tests:?}/jobs/program.bash"
for driver in "${DRIVERS[@]}"; do
  make_program
  rm -rf cache
  $driver -g -c ./*.c
  link() { $driver -g ./*.o -Wl,--perf,--lto-cache=cache "$@" -o prog > work; }
  link
  same "$(fates 'ran here, since it is new')" 13
  mv prog first
  link
  has '(GCC|LLVM): .*: cached' cat work
  same "$(fates 'cached|ran')" 0
  cmp prog first

  sed -i 's/own = 5/own = 6/' f5.c
  $driver -g -c f5.c
  link
  exits 80 ./prog
  [ "$(fates 'cached')" -ge 10 ]
  has 'since its code changed' cat work
  mv prog second
  link -Wl,--lto-cache=empty
  cmp prog second
  rm -r empty
  has 'noinline.* f5' gdb -batch -ex 'list f5.c:1' prog

  link -O1 -Wl,--lto-O1
  same "$(fates 'since the options changed')" 13
done

# f4.c imports from f5.c, but not what has changed.
link
sed -i 's/(n + own/(n + own + own - own/' f5.c
$driver -g -c f5.c
link
has 'f4.o: cached' cat work
same "$(fates 'ran here')" 1
checksum=$(md5sum < f5.c | cut -c 1-32)
same "$("$("$CLANG" -print-prog-name=llvm-dwarfdump)" --debug-line prog | grep -A 2 '"f5.c"' | sed -n 's/.*md5_checksum: //p' | sort -u)" "$checksum"

# What is not partitioned is cached whole.
for mode in gcc-unpartitioned llvm; do
  use_lto $mode
  lto_cc -c ./*.c
  lto_cc ./*.o -Wl,--lto-cache=cache -o first
  has '(GCC|LLVM): .*: cached' lto_cc ./*.o -Wl,--perf,--lto-cache=cache -o second
  cmp first second
  has 'since what it imports or exports changed' lto_cc ./*.o -Wl,--perf,--lto-cache=cache -rdynamic -o second
  has ' small3$' nm -D second
done

for mode in "${LTO_MODES[@]}"; do
  use_lto "$mode"
  lto_cc -ffunction-sections -c ./*.c
  partitions=() # For GCC 15 or later, the cache would otherwise choose its own.
  [ "$mode" != gcc ] || partitions=(-flto-partition=balanced)
  for cache in --no-lto-cache --lto-cache=cache; do
    lto_cc -ffunction-sections "${partitions[@]}" ./*.o -Wl,--gc-sections,$cache -o prog
    size prog > "size$cache"
  done
  cmp size--*
done
