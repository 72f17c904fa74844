# Where the cache is, how it is limited and cleared, and that no state of it can fail a link.
# Targets: x86_64
# shellcheck source=tests/jobs/program.bash
source "${tests:?}/jobs/program.bash"
make_program
use_lto llvm-thin
lto_cc -c ./*.c
export HOME=$PWD/home
unset XDG_CACHE_HOME
link() { lto_cc ./*.o "$@" -o prog; }

link -Wl,--lto-cache
mv prog expected
same "$(stat -c %a home/.cache/weld)" 700
XDG_CACHE_HOME=$PWD/xdg link -Wl,--lto-cache
WELD_LTO_CACHE=unused link -Wl,--no-lto-cache
WELD_LTO_CACHE=cache link
link -Wl,--thinlto-cache-dir=cache
[ -d xdg/weld/weld-lto-1 ]
[ ! -e unused ]
has 'links +1 hits, 1 misses' weld --lto-cache=cache --lto-cache-stats
has 'jobs +0 hits, 13 misses' env WELD_LTO_CACHE=cache "$WELD" --lto-cache-stats

check() { link "$@" 2> errors; cmp prog expected; [ ! -s errors ]; }
for damage in 'truncate -s 40' 'truncate -s +1' 'shred -n 1 -x' "cp $PWD/main.o"; do
  for file in cache/weld-lto-1/*; do [ -f "$file" ]; $damage "$file"; done
  check -Wl,--lto-cache=cache
  has 'LLVM: .*: cached' link -Wl,--perf,--lto-cache=cache
done
check -Wl,--lto-cache=/dev/null/cache
mkdir -p blocked/weld-lto-1
for file in cache/weld-lto-1/*; do mkdir "blocked/${file#cache/}"; done
check -Wl,--lto-cache=blocked

# Links that share a cache, and evict each other's entries as they go.
links=()
for i in 1 2 3; do
  lto_cc ./*.o -Wl,--lto-cache=small,--thinlto-cache-policy=cache_size_bytes=9k -o "prog$i" &
  links+=($!)
done
for job in "${links[@]}"; do wait "$job"; done
for i in 1 2 3; do cmp "prog$i" expected; done
check -Wl,--lto-cache=small,--lto-cache-policy=cache_size_bytes=9k
size=$(cat small/weld-lto-1/[0-9a-f]* | wc -c)
[ "$size" -gt 0 ]
[ "$size" -le 9216 ]
WELD_LTO_CACHE_POLICY=cache_size_files=5 check -Wl,--lto-cache=small
has 'files +5$' weld --lto-cache=small --lto-cache-stats
touch -d '2 hours ago' cache/weld-lto-1/*
before=$(find cache -type f | wc -l)
check -Wl,--lto-cache=cache,--lto-cache-policy=prune_after=1h
[ "$(find cache -type f | wc -l)" -lt "$before" ]
has 'LLVM: .*: cached' link -Wl,--perf,--lto-cache=cache
refused "no setting 'size=1'" link -Wl,--lto-cache=cache,--lto-cache-policy=size=1
refused "such as 500m, not '5x'" link -Wl,--lto-cache=cache,--lto-cache-policy=cache_size_bytes=5x

touch cache/mine cache/weld-lto-1/also-mine
weld --lto-cache=cache --lto-cache-clear
same "$(find cache -type f | sort | xargs)" 'cache/mine cache/weld-lto-1/also-mine'
