# The options for memory tagging reach the dynamic section and Android's note, in each spelling.
# Targets: aarch64
echo '.globl _start; _start: ret' | assemble start
# requests ARGUMENT... links, and prints what the dynamic tags and then the note ask for.
requests() {
  weld start.o "$@" -o out
  "$(clang-22 -print-prog-name=llvm-readelf)" -dn out |
    sed -nE 's/.*\(AARCH64_MEMTAG_(\w+)\) +(\w+).*/\1=\2/p; s/^ *(Tagging Mode|Heap|Stack): (\w+)$/\2/p' | xargs
}
same "$(requests -pie -z memtag-mode=sync -z memtag-heap --android-memtag-note)" \
  'MODE=Synchronous HEAP=Enabled STACK=Disabled SYNC Enabled Disabled'
same "$(requests -shared --android-memtag-mode=async --android-memtag-stack)" \
  'MODE=Asynchronous HEAP=Disabled STACK=Enabled ASYNC Disabled Enabled'
same "$(requests --android-memtag-mode=sync --android-memtag-heap --android-memtag-stack)" 'SYNC Enabled Enabled'
has NOTE readelf -lW out
same "$(requests -pie -z memtag-mode=async)" MODE=Asynchronous
same "$(requests -pie -z memtag-stack)" STACK=Enabled
same "$(requests -r --android-memtag-mode=sync)" ''
same "$(requests -pie --android-memtag-mode=none --android-memtag-heap 2> warnings)" ''
has 'the heap is not tagged' cat warnings
