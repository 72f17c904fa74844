# Nothing of an earlier output shows in a later one: no bytes in the gaps, and no mode.
echo 'char big[3 << 20] = {1}; _Alignas(4096) char far = 1; int main(void) { return big[0] - far; }' | object main -g
cc main.o -o fresh
for size in 2M 9M; do
  head -c $size /dev/zero | tr '\0' '\252' > prog
  chmod 4600 prog
  inode=$(stat -c %i prog)
  cc main.o -o prog
  same "$(stat -c %a prog)" "$(stat -c %a fresh)"
  case $(stat -f -c %T .) in ext2/ext3 | xfs | tmpfs) same "$(stat -c %i prog)" "$inode" ;; esac
  cmp prog fresh
  ./prog
done
