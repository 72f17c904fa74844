# Chance seldom finds the moments at which a signal matters most, so here each has its turn.
# Targets: x86_64
if is_sanitized; then skip 'a sanitizer must be the first to intercept calls'; fi
# shellcheck source=tests/faults/link.bash
source "${tests:?}/faults/link.bash"
gcc -D_GNU_SOURCE -shared -fPIC "$tests/faults/interrupt.c" -o interrupt.so
echo 'int one(void) { return 1; }' > one.c
echo 'int two(void) { return 2; }' > two.c
ulimit -c 0 # SIGABRT, which a failed assertion raises, would dump core
mkfifo tokens
exec 7<> tokens
take_tokens() { while read -r -t 0 <&7; do head -c 1 <&7; done; }

# try_each_moment SIGNAL
try_each_moment() {
  local number moment=0 status tokens before_weld
  number=$(kill -l "$1")
  while true; do
    rm -rf cache interrupted
    printf + >&7
    before_weld=(timeout --foreground -s KILL 30 env LD_PRELOAD=./interrupt.so "SIGNAL=$number"
      "MOMENT=$((++moment))" MAKEFLAGS='-j2 --jobserver-auth=7,7')
    status=0
    (start --lto-cache=cache) || status=$?
    left_nothing_after "$1"
    tokens=$(take_tokens)
    [ "$1" = KILL ] || same "$tokens" +
    [ -L interrupted ] || break
    same $status $((128 + number))
    readlink interrupted >> calls
  done
  same $status 0
}

for mode in gcc llvm-thin; do
  use_lto $mode
  lto_cc -fPIC -c one.c two.c
  (start --lto-cache=empty-$mode) # With GCC 15 or later, a cache changes the partitions.
  mv out/lib.so expected
  for signal in TERM ABRT KILL; do try_each_moment $signal; done
done
for call in fork kill posix_spawnp mkdtemp rename; do has "^$call\$" cat calls; done
[ "$(processors)" -gt 1 ] || skip 'with one processor, weld takes no token'
for call in read write; do has "^$call\$" cat calls; done
