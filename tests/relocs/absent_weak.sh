# An output that moves may refer, relative to itself, to a hidden weak symbol that nothing defines.
# Code that takes its address gets 0, or is refused.
absent='.weak absent; .hidden absent'
case $TARGET in
  x86_64) address='lea absent(%rip), %rax' data='.long absent - .' ;;
  i386) address='lea absent@GOTOFF(%ebx), %eax' data='.long absent - .' ;;
  aarch64) address='adrp x0, absent; add x0, x0, :lo12:absent; adr x1, absent; orr x0, x0, x1' data='.long absent - .' ;;
  armhf) address='ldr r0, 2f; 1: add r0, pc, r0; b 3f; 2: .long absent - 1b - 8; 3:' data='.long absent - .' ;;
  riscv64) address='lla a0, absent' data='.reloc ., R_RISCV_32_PCREL, absent; .long 0' ;;
esac
echo "$absent; $CALL absent; .section .rodata; $data" | assemble harmless
weld -shared harmless.o -o out
lacks absent readelf -rW out
if [ "$TARGET" = aarch64 ]; then # Its ABI puts the symbol at the place itself.
  weld harmless.o -Ttext=0xc0000000 -e 0 -o fixed
  for file in out fixed; do
    objcopy -O binary -j .rodata $file data
    same "$(od -An -td4 data | xargs)" 0
  done
fi

echo "$absent; .globl where; .type where, %function; where: $address; $RETURN" | assemble where
if [[ $TARGET == *86* || $TARGET == armhf ]]; then
  refused 'where.o.* against absent cannot be used in a shared library' weld -shared where.o
  exit
fi
echo 'void *where(void); int main(void) { return where() != 0; }' | object main
cc -shared where.o -o libwhere.so
for where in where.o libwhere.so; do
  cc -pie main.o $where -o prog
  ./prog
done
