# Cortex-M firmware boots with every kind of LTO, however its start-up file gives each handler a default.
# Targets: armhf
cat > flash.ld <<'EOF'
ENTRY(reset)
MEMORY { FLASH (rx) : ORIGIN = 0, LENGTH = 256K  RAM (rwx) : ORIGIN = 0x20000000, LENGTH = 16K }
SECTIONS {
  .text : { LONG(ORIGIN(RAM) + LENGTH(RAM)) KEEP(*(.vectors)) *(EXCLUDE_FILE(*fast.o) .text*) *(.rodata*) } >FLASH
  .data : ALIGN(4) { data_start = .; *fast.o(.text*) *(.ramfunc) *(.data*) data_end = .; } >RAM AT>FLASH
  data_image = LOADADDR(.data);
  .bss : { *(.bss*) } >RAM
}
EOF
cat > reset.c <<'EOF'
extern char data_start[], data_end[], data_image[];
int main(void);
__attribute__((used)) void leave(int status) {
  volatile int block[2];
  block[0] = 0x20026, block[1] = status;
  register int call __asm__("r0") = 0x20;
  register volatile int *argument __asm__("r1") = block;
  __asm__ volatile("bkpt 0xab" : : "r"(call), "r"(argument));
}
void reset(void) {
  for (volatile char *from = data_image, *to = data_start; to < data_end;) *to++ = *from++;
  leave(main());
}
EOF
cat > main.c <<'EOF'
volatile int value = 30;
int fast(void);
__attribute__((section(".ramfunc"), noinline)) static int in_ram(void) {
  unsigned pc;
  __asm__ volatile("mov %0, pc" : "=r"(pc));
  return pc >> 29;
}
int main(void) { __asm__ volatile("svc 0" ::: "memory"); return value + in_ram() + fast(); }
EOF
echo 'int fast(void) { unsigned pc; __asm__ volatile("mov %0, pc" : "=r"(pc)); return pc >> 29; }' > fast.c
# Only a vector table names the handler, and only assembly names what it calls.
printf '%s\n' '__attribute__((naked)) void on_svc(void) { __asm__("push {lr}\n bl serve @ in C\n pop {pc}"); }' > handler.c
echo 'extern volatile int value; void serve(void) { value += 10; }' > serve.c

aliases='.weak on_nmi; .thumb_set on_nmi, unexpected; .weak on_svc; .thumb_set on_svc, unexpected'
table='void reset(void); __attribute__((section(".vectors"), used)) static void (*const vectors[])(void) = {reset, on_nmi, [10] = on_svc};'
unexpected='void leave(int); void unexpected(void) { leave(1); }'
echo '.section .vectors, "a"; .word reset, on_nmi; .space 32; .word on_svc' > table.s
echo ".thumb; .type unexpected, %function; unexpected: movs r0, #1; bl leave; $aliases" | cat - table.s > plain.s
echo "$unexpected __asm__(\"$aliases\");" > defaults.c
echo "$unexpected __attribute__((weak, alias(\"unexpected\"))) void on_nmi(void), on_svc(void); $table" > attributes.c
echo "$unexpected __asm__(\"$aliases\"); void on_nmi(void), on_svc(void); $table" > top_level.c

gcc=(arm-none-eabi-gcc -B"$LD_DIR")
clang=("$NEW_CLANG" --target=arm-none-eabi -Qunused-arguments --ld-path="$LD_DIR/ld")
boots() {
  local build=("$@" -mcpu=cortex-m0 -Os -nostdlib) startup
  "${build[@]}" -c ./*.c ./*.s
  for startup in plain.o attributes.o top_level.o 'table.o defaults.o'; do
    # shellcheck disable=SC2086
    "${build[@]}" -T flash.ld -Wl,--gc-sections $startup reset.o main.o fast.o handler.o serve.o -o firmware
    exits 42 timeout 20 qemu-system-arm -M microbit -display none -semihosting -kernel firmware
  done
}
boots "${gcc[@]}" -flto
boots "${clang[@]}" -flto
boots "${clang[@]}" -flto=thin

# A function that only assembly calls costs no second compilation, and may be in the working set.
build=("${gcc[@]}" -flto -mcpu=cortex-m0 -Os -nostdlib)
"${build[@]}" -c ./*.c
link=("${build[@]}" -T flash.ld plain.o reset.o main.o fast.o handler.o serve.o -o firmware '-Wl,--perf,--lto-cache=cache,--lto-working-set')
"${link[@]}" > work
same "$(count 'GCC: .* more: ran' work)" 1
sed -i s/10/11/ serve.c
"${build[@]}" -c serve.c
has 'working set: serve.o' "${link[@]}"
exits 43 timeout 20 qemu-system-arm -M microbit -display none -semihosting -kernel firmware
