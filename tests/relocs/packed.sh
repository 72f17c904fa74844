# RELR takes the relative relocations at even addresses, in any pattern, and the rest stay as RELA.
RANDOM=3
{
  echo 'static int x; struct __attribute__((packed)) { char c; int *p; } odd = {1, &x};'
  for t in 1 2 3; do
    printf 'int *table%d[600] = {' $t
    for _ in $(seq 600); do [ $((RANDOM % (t * t * t * 3))) = 0 ] && printf '&x,' || printf '0,'; done
    echo '};'
  done
  echo 'int main(void) { int n = odd.p == &x; for (int i = 0; i < 600; i++) n += (table1[i] == &x) + (table2[i] == &x) + (table3[i] == &x); return n % 256; }'
} > main.c
expected=$((($(grep -o '&x,' main.c | wc -l) + 1) % 256))
for kind in -pie "${KINDS[@]:3}"; do
  cc "$kind" -fdata-sections main.c -z pack-relative-relocs -o prog
  exits $expected ./prog
  same "$(readelf -rW prog | grep -cE '^\w+[13579bdf] .*_RELATIVE')" 1
  [ "$(readelf -rW prog | grep -c _RELATIVE)" -le 2 ] # a start-up file may have an unaligned section
done
cc main.c -Wl,--pack-dyn-relocs=relr -o prog
has GLIBC_ABI_DT_RELR readelf -V prog
cc -no-pie main.c -z pack-relative-relocs -o prog
lacks RELR readelf -d prog
