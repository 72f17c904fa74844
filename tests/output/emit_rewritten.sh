# Under --emit-relocs a rewritten instruction has the relocation that suits it now: the one that an
# assembler gives the code that weld has rewritten it to.
echo '__thread int theirs;' | library theirs
variables='.globl helper; .type helper, %function; .section .text.helper, "ax"; helper: nop
  .section .tdata, "awT"; .long 0; .globl mine; mine: .long 0, 0
  .section .sdata, "aw"; .fill 64; .globl small; small: .long 0; .fill 64'

# Prints the offset, the type, the symbol and the addend of each relocation of .text.
relocs_of() {
  local offset type symbol rest
  readelf -rW "$1" | awk '/^Relocation section/ { is_text = /\.rela?\.text/ } is_text && /R_/ && !/NONE|RELAX/' |
    while read -r offset _ type _ symbol rest; do
      echo "$((0x$offset - $(address_of _start "$1"))) $type ${symbol/#.L*/label} $rest"
    done
}

# becomes CODE CODE
becomes() {
  echo ".globl _start; _start: $1; $variables" | clang-22 -c -xassembler - -o before.o
  echo ".globl _start; _start: $2; $variables" | clang-22 -c -xassembler - -o after.o
  weld -q before.o libtheirs.so --defsym=__tls_get_addr=helper --defsym=___tls_get_addr=helper -o prog
  [ -n "$(relocs_of after.o)" ]
  same "$(relocs_of prog)" "$(relocs_of after.o)"
}

case $TARGET in
  x86_64)
    general() { echo ".byte 0x66; lea $1@tlsgd(%rip), %rdi; .byte 0x66, 0x66, 0x48; call __tls_get_addr@plt"; }
    becomes 'mov helper@GOTPCREL(%rip), %rax' 'lea helper(%rip), %rax'
    becomes "$(general mine)" 'mov %fs:0, %rax; lea mine@tpoff(%rax), %rax'
    becomes "$(general theirs)" 'mov %fs:0, %rax; add theirs@gottpoff(%rip), %rax'
    becomes 'lea mine@tlsld(%rip), %rdi; call __tls_get_addr@plt; lea mine@dtpoff+4(%rax), %rax' '.nops 12; lea mine@tpoff+4(%rax), %rax'
    becomes 'mov mine@gottpoff(%rip), %rax' "mov \$mine@tpoff, %rax"
    becomes 'lea theirs@tlsdesc(%rip), %rax; call *theirs@tlscall(%rax)' 'mov theirs@gottpoff(%rip), %rax'
    ;;
  i386)
    general() { echo "lea $1@tlsgd(,%ebx,1), %eax; call ___tls_get_addr@plt"; }
    becomes 'mov helper@GOT(%ebx), %eax' 'lea helper@GOTOFF(%ebx), %eax'
    becomes '.byte 0xff, 0x93; .reloc ., R_386_GOT32X, helper; .long 0' '.byte 0x67, 0xe8; .long helper - . - 4'
    becomes "$(general mine)" 'mov %gs:0, %eax; lea mine@ntpoff(%eax), %eax'
    becomes "$(general theirs)" 'mov %gs:0, %eax; add theirs@gotntpoff(%ebx), %eax'
    becomes 'lea mine@tlsldm(%ebx), %eax; call ___tls_get_addr@plt; lea mine@dtpoff(%eax), %eax' '.nops 11; lea mine@ntpoff(%eax), %eax'
    becomes 'mov mine@indntpoff, %eax' "mov \$mine@ntpoff, %eax"
    becomes 'lea theirs@tlsdesc(%ebx), %eax; call *theirs@tlscall(%eax)' 'mov theirs@gotntpoff(%ebx), %eax'
    ;;
  aarch64)
    descriptor() { echo "adrp x0, :tlsdesc:$1; ldr x1, [x0, :tlsdesc_lo12:$1]; add x0, x0, :tlsdesc_lo12:$1; .tlsdesccall $1; blr x1"; }
    initial() { echo "adrp x0, :gottprel:$1; ldr x0, [x0, :gottprel_lo12:$1]"; }
    becomes "$(descriptor mine)" 'movz x0, :tprel_g1:mine; movk x0, :tprel_g0_nc:mine'
    becomes "$(initial mine)" 'movz x0, :tprel_g1:mine; movk x0, :tprel_g0_nc:mine'
    becomes "$(descriptor theirs)" "$(initial theirs)"

    # An instruction that is moved to avoid an erratum takes its relocation along.
    echo ".balign 4096; .globl _start; _start: .rept 0xff8 / 4; nop; .endr
      adrp x1, small; str xzr, [sp]; ldr w0, [x1, :lo12:small]; $variables" | assemble erratum
    weld -q --fix-cortex-a53-843419 erratum.o -o prog
    place=0x$(readelf -rW prog | awk '/LDST32/ { print $1 }')
    has 'ldr\s+w0' objdump -d --start-address=$((place)) --stop-address=$((place + 4)) prog
    ;;
  armhf)
    descriptor() { echo "ldr r0, 2f; 1: bl $1(tlscall); 2: .word $1(tlsdesc) + (. - 1b)"; }
    becomes "$(descriptor mine)" 'ldr r0, 2f; nop; 2: .word mine(tpoff)'
    becomes "$(descriptor theirs)" 'ldr r0, 2f; 1: ldr r0, [pc, r0]; 2: .word theirs(gottpoff) + (. - 1b - 8)'
    ;;
  riscv64)
    descriptor() {
      echo ".La: auipc a0, %tlsdesc_hi($1); ld a1, %tlsdesc_load_lo(.La)(a0); addi a0, a0, %tlsdesc_add_lo(.La); jalr t0, 0(a1), %tlsdesc_call(.La)"
    }
    becomes "$(descriptor mine)" '.option norvc; lui a0, %tprel_hi(mine); nop; addi a0, a0, %tprel_lo(mine)'
    becomes "$(descriptor theirs)" '.option norvc; .La: auipc a0, %tls_ie_pcrel_hi(theirs); nop; ld a0, %pcrel_lo(.La)(a0)'
    becomes 'call helper' 'jal helper'
    becomes '.weak absent; .hidden absent; .option norelax; lla a0, absent' 'lui a0, %hi(absent); addi a0, a0, %lo(absent)'
    echo ".globl _start; _start: lla a1, __global_pointer\$; lw a0, small; $variables" | assemble near
    weld -q near.o -o prog
    has 'R_RISCV_GPREL_I .* small' readelf -rW prog
    ;;
esac
