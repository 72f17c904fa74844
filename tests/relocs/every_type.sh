# Each of the psABI's relocations computes what it should. A check that fails exits with its number.
# Targets: x86_64
assemble values <<'EOF'
.globl small, negative, large, datum, function
small = 0x7f; negative = -5; large = 0x123456789a
.data; .type datum, @object; datum: .quad 0, 0, 0; .size datum, 24
.text; .type function, @function; function: ret
EOF
assemble checks <<'EOF'
.macro expect value
  inc %edi; mov \value, %rcx; cmp %rax, %rcx; jne done
.endm
.globl _start
_start:
  xor %edi, %edi
  lea _GLOBAL_OFFSET_TABLE_(%rip), %rbx;                                   # GOTPC32
  lea datum(%rip), %r12; lea function(%rip), %r13                          # PC32
  movzbq byte(%rip), %rax;                               expect $0x80      # 8
  movzwq word(%rip), %rax;                               expect $0x17f     # 16
  mov $datum, %eax;                                      expect %r12       # 32
  movq $negative, %rax;                                  expect $-5        # 32S
  movabs $large, %rax;                                   expect $0x123456789a # 64
  lea pc8(%rip), %rax; movsbq (%rax), %rdx; add %rdx, %rax;   expect %r12
  lea pc16(%rip), %rax; movswq (%rax), %rdx; add %rdx, %rax;  expect %r12
  lea pc64(%rip), %rax; add (%rax), %rax;                expect %r12
  pushq datum@GOTPCREL(%rip); pop %rax;                  expect %r12
  lea slot64(%rip), %rax; add (%rax), %rax; mov (%rax), %rax; expect %r12
  mov datum@GOT(%rbx), %rax;                             expect %r12       # GOT32
  movabs $datum@GOT, %rax; mov (%rbx,%rax), %rax;        expect %r12       # GOT64
  movabs $function@GOTPLT, %rax; mov (%rbx,%rax), %rax;  expect %r13
  movabs $datum@GOTOFF, %rax; add %rbx, %rax;            expect %r12
  movabs $function@PLTOFF, %rax; add %rbx, %rax;         expect %r13
1: movabs $_GLOBAL_OFFSET_TABLE_-1b, %rax; lea 1b(%rip), %rdx; add %rdx, %rax; expect %rbx # GOTPC64
  mov $datum@SIZE+1, %eax;                               expect $25
  movabs $datum@SIZE, %rax;                              expect $24
  call function@PLT
  xor %edi, %edi
done: mov $60, %eax; syscall
.data
byte: .byte small + 1
word: .word small + 0x100
pc8: .byte datum - .
pc16: .word datum - .
pc64: .quad datum - .
slot64: .quad datum@GOTPCREL
EOF
weld checks.o values.o -o prog
./prog

# In 16-bit code a call wraps round, as on i386.
echo '.code16; .globl _start; _start: .fill 0x9000; .section .text.late, "ax"; call _start' | assemble real_mode
weld real_mode.o -Ttext=0 -o prog
objcopy -O binary -j .text prog code
same "$(od -An -tx1 -j $((0x9000)) code | xargs)" 'e8 fd 6f'
