# Images for bare AArch64 and 32-bit RISC-V boot in QEMU, copy their data to RAM and print it, with
# and without LTO.
# Targets: aarch64 riscv64
if [ "$TARGET" = aarch64 ]; then
  rom=0 ram=0x40000000 serial=0x9000000
  flags=(-mstrict-align -mgeneral-regs-only) llvm_flags=()
  start='ldr x0, =stack_top; mov sp, x0; bl run; ldr x0, =0x84000008; hvc 0'
  machine=(qemu-system-aarch64 -M virt -cpu cortex-a53)
else
  rom=0x80000000 ram=0x80100000 serial=0x10000000
  flags=(-march=rv32imac -mabi=ilp32) llvm_flags=(--target=riscv32-linux-gnu)
  start='.option push; .option norelax; lla gp, __global_pointer$; .option pop
    lla sp, stack_top; call run; li a0, 0x100000; li a1, 0x5555; sw a1, (a0); j .'
  machine=(qemu-system-riscv32 -M virt)
fi
cat > rom.ld <<EOF
MEMORY { ROM (rx) : ORIGIN = $rom, LENGTH = 64K  RAM (w) : ORIGIN = $ram, LENGTH = 64K }
ENTRY(reset)
serial = $serial;
SECTIONS {
  .text : { KEEP(*(.reset)) *(.text .text.* .rodata .rodata.* .srodata*) } > ROM
  .data : ALIGN(8) { data_start = .; __global_pointer$ = . + 0x700; *(.data* .sdata*) data_end = .; } > RAM AT> ROM
  data_image = LOADADDR(.data);
  .bss (NOLOAD) : { bss_start = .; *(.sbss* .bss* COMMON) bss_end = .; } > RAM
  stack_top = ORIGIN(RAM) + LENGTH(RAM);
  /DISCARD/ : { *(.eh_frame .note.*) }
}
EOF
echo ".section .reset, \"ax\"; .globl reset; reset: $start" | assemble start "${flags[@]}"
cat > run.c <<'EOF'
extern volatile char data_start[], data_end[], data_image[], bss_start[], bss_end[];
void greet(void);
void run(void) {
  for (int i = 0; i < data_end - data_start; i++) data_start[i] = data_image[i];
  for (int i = 0; i < bss_end - bss_start; i++) bss_start[i] = 0;
  __asm__ volatile("" ::: "memory");
  greet();
}
EOF
cat > greet.c <<'EOF'
extern volatile char serial;
volatile char greeting[] = "jello from RAM";
volatile int count;
void greet(void) {
  greeting[0] -= 2;
  while (greeting[count]) serial = greeting[count++];
}
EOF
boot() {
  "$@" "${flags[@]}" -O2 -ffreestanding -fno-pie -fno-stack-protector -nostdlib -static -T rom.ld \
    -Wl,--gc-sections,--oformat=binary start.o run.c greet.c -o rom
  timeout 60 "${machine[@]}" -nodefaults -display none -serial file:console -bios rom
  same "$(cat console)" 'hello from RAM'
}
boot cc
use_lto gcc
boot lto_cc
for mode in llvm llvm-thin; do
  use_lto $mode
  boot lto_cc "${llvm_flags[@]}"
done
boot lto_cc "${llvm_flags[@]}" -Wl,--lto-cache=cache
