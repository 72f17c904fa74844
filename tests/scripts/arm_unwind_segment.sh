# The unwind table gets its segment even if PHDRS omits it, as for the kernel's vDSO. Otherwise strip
# would try to add the segment, and find no room.
# Targets: armhf
object f -fPIC -funwind-tables <<< 'int f(void) { return 1; }'
object personality <<< '__attribute__((visibility("hidden"))) void __aeabi_unwind_cpp_pr0(void) {} __attribute__((visibility("hidden"))) void __aeabi_unwind_cpp_pr1(void) {}'

# link PHDR NAME adds a line to PHDRS, and gives the table that segment's name.
link() {
  echo "PHDRS { text PT_LOAD FILEHDR PHDRS; $1 }
    SECTIONS { . = SIZEOF_HEADERS; .text : { *(.text) } :text  .ARM.exidx : { *(.ARM.exidx) } :text $2  .dynamic : { *(.dynamic) } :text }" > script
  weld -shared -T script f.o personality.o -o out
  readelf -lW out > segments
  same "$(count '^ +EXIDX ' segments)" 1
  has '^ +01 +\.ARM\.exidx $' cat segments
  strip out
}
link '' ''
link 'unwind 0x70000001;' :unwind
