# GCC's partitions run side by side, within the limits that are given, and give what GCC's own
# serial run gives.
# Targets: x86_64
# shellcheck source=tests/jobs/program.bash
source "${tests:?}/jobs/program.bash"
make_program
mkdir bin running
cat > bin/as <<EOF
#!/bin/sh
touch running/\$\$
ls running | wc -l >> counts
sleep 0.1
rm running/\$\$
exec $(command -v as) "\$@"
EOF
chmod +x bin/as
flags=(-O2 -g -flto -flto-partition=1to1)
gcc "${flags[@]}" -c ./*.c

# most_at_once COMMAND... prints how many assemblers ran at the same time.
most_at_once() {
  rm -f counts
  "$@" -Bbin -B"$LD_DIR" ./*.o -o prog
  sort -n counts | tail -n 1
}
same "$(most_at_once gcc "${flags[@]}" -flto=1)" 1
mv prog serial
same "$(most_at_once gcc "${flags[@]}" -flto=3)" 3
cmp prog serial
same "$(most_at_once gcc "${flags[@]}" -Wl,--lto-jobs=4)" 4
same "$(most_at_once taskset -c "$(taskset -pc $$ | sed 's/.*: //; s/[-,].*//')" gcc "${flags[@]}")" 1
[ "$(processors)" -gt 1 ] || skip_part 'with one processor, jobs do not run side by side unasked'
[ "$(processors)" = 1 ] || [ "$(most_at_once gcc "${flags[@]}")" -gt 1 ]

# Under a jobserver that has no token to spare, and then one. It is given back.
mkfifo tokens
exec 7<> tokens
export MAKEFLAGS="-j2 --jobserver-auth=7,7"
same "$(most_at_once gcc "${flags[@]}")" 1
printf + >&7
same "$(most_at_once gcc "${flags[@]}")" "$(($(processors) > 1 ? 2 : 1))"
read -r -n 1 -t 1 <&7
unset MAKEFLAGS

for name in "it's \$x" 'a "b" c' "odd' 'name" $'two\nlines'; do
  cc "${flags[@]}" ./*.o -o "$name"
  exits 78 "./$name"
done

mkdir kept
has 'lto1.*-fltrans' sh -c '"$@" 2>&1' sh gcc -B"$LD_DIR" "${flags[@]}" -v ./*.o -o prog
cc "${flags[@]}" -save-temps -fdump-tree-all -fdump-ipa-all ./*.o -o kept/prog
exits 78 kept/prog
for made in 'ltrans5\.ltrans\.s' 'ltrans5\.ltrans\..*optimized' 'wpa\..*inline'; do has "$made" ls kept; done

printf '#!/bin/sh\necho out of order >&2; exit 3\n' > bin/as
refused 'did not compile partition' cc "${flags[@]}" -Bbin ./*.o
has 'out of order' cat errors
