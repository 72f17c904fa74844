# A section or an unwind record that describes something that is not in the program is left out.
# Targets: x86_64
assemble group <<EOF
  .section .gone, "a"; gone: .byte 1
  .section .text.f, "axG", @progbits, f, comdat; .globl _start; _start: $(exit_code 3)
  .section .about, "aoG", @progbits, gone, f, comdat; .byte 2
  .section .beside, "aG", @progbits, f, comdat; .byte 3
EOF
echo 'SECTIONS { /DISCARD/ : { *(.gone) } } INSERT AFTER .text;' > script
weld --gc-sections -T script group.o -o prog
exits 3 ./prog
lacks about readelf -SW prog
has beside readelf -SW prog

assemble record <<< '.section .unloaded, ""; .cfi_startproc; .byte 0; .cfi_endproc'
has FDE readelf -wf record.o
weld group.o record.o -o prog
lacks FDE readelf -wf prog
