# A call is relative, so from an output that moves it cannot reach an absolute address.
case $TARGET in
  x86_64 | i386) branches=('call rom@PLT' 'jmp rom@PLT' 'jz rom') ;;
  aarch64) branches=('bl rom' 'b rom' 'cbz x0, rom' 'tbz x0, 1, rom') ;;
  riscv64) branches=('call rom' 'tail rom' 'jal rom') ;;
esac
echo '.globl rom; .hidden rom; rom = 0x11000' | assemble rom
for branch in "${branches[@]}"; do
  echo ".globl _start; .hidden rom; _start: $branch" | assemble a
  for definition in rom.o --defsym=rom=0x11000; do
    weld a.o $definition -Ttext=0x10000 -o prog
    refused 'a.o.* against rom cannot' weld -pie a.o $definition
    refused 'a.o.* against rom cannot' weld -shared a.o $definition
  done
done

# The PLT does reach one that a library exports.
echo 'void rom(void); void f(void) { rom(); }' | library rom -Wl,--defsym=rom=0x11000
has 'JUMP_SLOT.* rom' readelf -rW librom.so
