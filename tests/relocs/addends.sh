# An offset into a variable is right where the linker rewrites the access, and is refused where the
# access goes through the GOT, whose slots are for whole symbols. It is never dropped.
echo '__thread int pair[2] = {11, 22};' | object pair -fPIC
cc -shared pair.o -o libpair.so
echo 'int second(void); int main(void) { return second(); }' | object main

# check 'PLACE...' CODE: the code gives pair[1] if it and the variable are in those places.
check() {
  echo ".globl second; .type second, %function; second: $2; $RETURN" |
    clang-22 -c -xassembler - -Wa,--noexecstack -o get.o
  local -A links=([own]='main.o get.o pair.o' [imported]='main.o get.o libpair.so' [shared]='-shared get.o')
  for place in "${!links[@]}"; do
    read -ra inputs <<< "${links[$place]}"
    if [[ $1 == *$place* ]]; then
      cc "${inputs[@]}" -o prog
      exits 22 ./prog
    else
      refused 'get.o.* has an addend' cc "${inputs[@]}"
    fi
  done
}

case $TARGET in
  x86_64)
    check own 'mov pair@gottpoff+4(%rip), %rax; mov %fs:(%rax), %eax'
    check own 'lea pair@tlsdesc+4(%rip), %rax; call *pair@tlscall(%rax); mov %fs:(%rax), %eax'
    check own '.byte 0x66; lea pair@tlsgd+4(%rip), %rdi; .byte 0x66, 0x66, 0x48; call __tls_get_addr@plt; mov (%rax), %eax'
    echo "cmpq \$0, pair@gottpoff(%rip)" | assemble_any_tls immediate
    cc -shared immediate.o
    ;;
  i386)
    check own 'mov pair@indntpoff+4, %eax; mov %gs:(%eax), %eax'
    check own 'lea pair@tlsdesc+4(%ebx), %eax; call *pair@tlscall(%eax); mov %gs:(%eax), %eax'
    check own 'lea pair@tlsgd+4(,%ebx,1), %eax; call ___tls_get_addr@plt; mov (%eax), %eax'
    check '' 'mov pair@gotntpoff+4(%ebx), %eax'
    check '' 'mov pair@gottpoff+4(%ebx), %eax'
    ;;
  aarch64)
    load='mrs x1, tpidr_el0; ldr w0, [x1, x0]'
    check own "adrp x0, :gottprel:pair+4; ldr x0, [x0, :gottprel_lo12:pair+4]; $load"
    check own "adrp x0, :tlsdesc:pair+4; ldr x1, [x0, :tlsdesc_lo12:pair+4]; add x0, x0, :tlsdesc_lo12:pair+4; .tlsdesccall pair; blr x1; $load"
    check '' 'ldr x0, :got:main+8'
    check '' 'ldr x0, [x0, :gotpage_lo15:main+8]'
    ;;
  armhf) # An addend to a GOT entry's distance is part of that distance, and cannot be an offset.
    echo '.globl second; .type second, %function; second: ldr r0, 1f; mrc p15, 0, r1, c13, c0, 3
      ldr r0, [r1, r0]; bx lr; 1: .word pair(tpoff) + 4' | assemble get
    cc main.o get.o pair.o -o prog
    exits 22 ./prog
    ;;
  riscv64)
    check 'own imported' '1: auipc a0, %tlsdesc_hi(pair+4); ld a1, %tlsdesc_load_lo(1b)(a0); addi a0, a0, %tlsdesc_add_lo(1b)
      jalr t0, 0(a1), %tlsdesc_call(1b); add a0, a0, tp; lw a0, 0(a0)'
    check '' 'auipc a0, %tls_ie_pcrel_hi(pair+4)'
    check '' 'auipc a0, %tls_gd_pcrel_hi(pair+4)'
    check '' 'auipc a0, %got_pcrel_hi(main+8)'
    echo '1: auipc a0, %got_pcrel_hi(main); ld a0, %pcrel_lo(1b+8)(a0)' | assemble low
    refused 'low.o.* has an addend' weld -shared low.o
    echo '1: auipc a0, %pcrel_hi(2f); addi a0, a0, %pcrel_lo(1b+8); .fill 0x7f4; 2:' | assemble carry
    refused "carry.o.* out of its high part's reach" weld -shared carry.o
    ;;
esac
