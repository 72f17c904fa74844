# A ROM image boots in QEMU, copies its data to RAM and prints it, with and without LTO.
# Targets: i386
cat > rom.ld <<'EOF'
MEMORY {
  FLASH (rx) : ORIGIN = 0xffff0000, LENGTH = 64K
  RAM (w) : ORIGIN = 0x10000, LENGTH = 64K
}
ENTRY(reset)
SECTIONS {
  .text : { *(.text .text.* .rodata .rodata.*) } > FLASH
  .data : ALIGN(4) { data_start = .; *(.data .data.*) data_end = .; } > RAM AT> FLASH
  data_image = LOADADDR(.data);
  .bss (NOLOAD) : { bss_start = .; *(.bss .bss.* COMMON) bss_end = .; } > RAM
  table_offset = ABSOLUTE(table) - ORIGIN(FLASH);
  stack_top = ORIGIN(RAM) + LENGTH(RAM);
  .reset ORIGIN(FLASH) + LENGTH(FLASH) - 16 : { KEEP(*(.reset)) . = 16; } > FLASH
  /DISCARD/ : { *(.eh_frame .note.*) }
}
EOF
assemble start <<'EOF'
.code16
.section .reset, "ax"; .globl reset; reset: jmp real_mode
.text
real_mode: lgdtl %cs:table_offset; mov %cr0, %eax; or $1, %al; mov %eax, %cr0; ljmpl $8, $protected_mode
.code32
protected_mode: mov $16, %ax; mov %ax, %ds; mov %ax, %es; mov %ax, %ss; mov $stack_top, %esp; call run
.balign 8
segments: .quad 0, 0x00cf9b000000ffff, 0x00cf93000000ffff
.globl table; table: .short 23; .long segments
EOF
cat > run.c <<'EOF'
extern volatile char data_start[], data_end[], data_image[], bss_start[], bss_end[];
void greet(void);
void run(void) {
  for (int i = 0; i < data_end - data_start; i++) data_start[i] = data_image[i];
  for (int i = 0; i < bss_end - bss_start; i++) bss_start[i] = 0;
  __asm__ volatile("" ::: "memory");
  greet();
  __asm__ volatile("outb %0, $0xf4" :: "a"((char)0));
}
EOF
cat > greet.c <<'EOF'
volatile char greeting[] = "jello from RAM";
volatile int count;
void greet(void) {
  greeting[0] -= 2;
  while (greeting[count]) __asm__ volatile("outb %0, $0xe9" :: "a"(greeting[count++]));
}
EOF
boot() {
  "$@" -O2 -ffreestanding -fno-pie -fno-stack-protector -mno-sse -nostdlib -static -T rom.ld \
    -Wl,--gc-sections,--oformat=binary start.o run.c greet.c -o rom
  exits 1 timeout 60 qemu-system-x86_64 -nodefaults -display none -no-reboot -bios rom -debugcon file:console -device isa-debug-exit,iobase=0xf4
  same "$(cat console)" 'hello from RAM'
}
boot cc
for mode in "${LTO_MODES[@]}"; do
  use_lto "$mode"
  boot lto_cc
done
