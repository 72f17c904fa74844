# Rewriting an initial-exec load keeps its register, whichever that is.
# Targets: x86_64
{
  echo '.section .tdata,"awT"; .quad 1; x: .quad 2; .text; .globl main; main: push %r12; push %r13'
  for register in rcx r8 r12 r13; do
    echo "mov x@gottpoff(%rip), %$register; cmpq \$2, %fs:(%$register); jne 1f"
    echo "mov %fs:0, %$register; add x@gottpoff(%rip), %$register; cmpq \$2, (%$register); jne 1f"
  done
  echo 'push x@gottpoff(%rip); pop %rax; cmpq $2, %fs:(%rax)'
  echo '1: setne %al; movzbl %al, %eax; pop %r13; pop %r12; ret'
} | assemble_any_tls main
for kind in "${KINDS[@]}"; do
  cc "$kind" main.o -o prog
  ./prog
done
