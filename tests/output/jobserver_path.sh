# make 4.4 puts a backslash before each blank or backslash in the path of its jobserver.
# Targets: x86_64
echo '.globl _start; _start: .fill 60000000' | assemble big
mkdir 'a b\c'
mkfifo 'a b\c/tokens'
exec 5<> 'a b\c/tokens'
helpers() { MAKEFLAGS=$1 "$WELD" big.o --build-id --time-trace=trace && cat trace; }
[ "$(processors)" -gt 1 ] || skip 'one processor needs no job tokens'

# A variable from make's command line is no option, whatever its value.
flags='k -j3 --jobserver-auth=fifo:a\ b\\c/tokens -- X=a\ --jobserver-auth=1,2'
lacks helper helpers "$flags"
printf x >&5
has helper helpers "$flags"
read -rn1 -t5 token <&5
same "$token" x
