# The first copy of a COMDAT group is kept, and the others vanish with all their sections.
for n in 1 2; do
  assemble $n <<EOF
.section .text.f,"axG",%progbits,f,comdat
.globl f; .type f, %function; f: $(returning $n)
.section .rodata.f,"aG",%progbits,f,comdat
datum: .long $n; .ascii "copy number $n"
EOF
done
echo 'int f(void); int main(void) { return f(); }' | object main
cc main.o 2.o 1.o -o prog
exits 2 ./prog
lacks 'copy number 1' strings prog

assemble stray <<EOF
.section .text.f,"axG",%progbits,f,comdat
inside: $RETURN
.text
$CALL inside
EOF
refused 'stray.o.*refers to a section that was discarded' cc main.o 1.o stray.o

for n in 3 4; do
  echo ".section .gnu.linkonce.t.f,\"ax\"; .globl f; .type f, %function; f: $(returning $n)" | assemble $n
done
cc main.o 3.o 4.o -o prog
exits 3 ./prog
