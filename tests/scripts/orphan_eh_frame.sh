# GC removes the unwind records that a script does not place, unless an unwinder could find them.
echo '.globl _start; _start: .cfi_startproc; nop; .cfi_endproc' | assemble a
echo 'SECTIONS { .text 0 : { *(.text .text.*) } }' > script
records() { weld -T script a.o -e _start "$@" && readelf -wf a.out | count FDE; }
same "$(records)" 1
same "$(records --gc-sections)" 0
same "$(records --gc-sections --eh-frame-hdr)" 1
echo '.weak __register_frame_info; .data; .dc.a __register_frame_info' | assemble registers
same "$(records --gc-sections registers.o)" 1
echo 'SECTIONS { .text 0 : { *(.text .text.*) } .eh_frame : { *(.eh_frame) } }' > script
same "$(records --gc-sections)" 1
