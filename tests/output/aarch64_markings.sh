# AArch64 objects state their protections in build attributes or in notes, and both reach the
# output. A marking that weld cannot honour is refused by name.
# Targets: aarch64

# attributes OBJECT [SUBSECTION BYTES]...
attributes() {
  local name=$1
  {
    echo ".section .ARM.attributes, \"\", %0x70000003; .byte 'A'"
    for (( ; $# > 1; )); do
      echo "1: .long 2f - 1b; .asciz \"$2\"; .byte $3; 2:"
      shift 2
    done
    cat
  } | assemble "$name"
}
note() { echo ".section .note.gnu.property, \"a\"; .balign 8; .long 4, 2f - 1f, 5; .asciz \"GNU\"; 1: $1; 2:"; }
features() { note ".long 0xc0000000, 4, $1, 0"; }
claims() { "$(clang-22 -print-prog-name=llvm-readelf)" -n "$1" | sed -n 's/.*aarch64 feature: //p'; }

bits=aeabi_feature_and_bits
attributes all private_notes '1, 1, 7, 0' $bits '1, 0, 0, 1, 1, 1, 2, 1, 99, 1' <<< '.text; bti c; b elsewhere'
attributes no_pac $bits '1, 0, 0, 1, 1, 0, 2, 1' aeabi_pauthabi '0, 0, 1, 0, 2, 0' < /dev/null
features 3 | assemble noted
echo nop | assemble bare

weld -shared all.o -o out
same "$(claims out)" 'BTI, PAC, GCS'
has AARCH64_BTI_PLT readelf -d out
weld -shared all.o no_pac.o -o out
same "$(claims out)" 'BTI, GCS'
weld -shared noted.o no_pac.o -z bti-report=error -o out
same "$(claims out)" BTI
weld -shared all.o bare.o -o out
same "$(claims out)" ''
weld -r all.o no_pac.o -o both.o
weld -shared both.o all.o -o out
same "$(claims out)" 'BTI, GCS'

features 3 | attributes torn $bits '1, 0, 0, 1, 2, 1'
weld -shared torn.o -o out 2> warnings
has 'torn.o: its build attributes claim the features 0x5, but' cat warnings
same "$(claims out)" BTI

weld -shared noted.o -z gcs=always -o out 2> warnings
same "$(claims out)" 'BTI, PAC, GCS'
has 'noted.o: it is not marked as fit for GCS' cat warnings
weld -shared bare.o -z gcs-report=none -z gcs -z bti-report=none -z force-bti --fatal-warnings -o out
same "$(claims out)" 'BTI, GCS'
weld -shared all.o -z gcs=always -z gcs=never -o libnever.so
same "$(claims libnever.so)" 'BTI, PAC'
refused 'noted.o: .* GCS' weld -shared noted.o -z gcs-report=error
refused 'libnever.so: .* GCS' weld -shared all.o libnever.so -z gcs-report-dynamic=error
weld -shared all.o libnever.so -z gcs=always -o out 2> warnings
has 'libnever.so: .* GCS' cat warnings
weld -shared noted.o libnever.so -z gcs-report-dynamic=error -o out # The output has no GCS to lose.
weld -shared all.o -o liball.so
weld -shared all.o liball.so -z gcs-report-dynamic=error -o out

attributes signed aeabi_pauthabi '0, 0, 1, 2, 2, 1' < /dev/null
note '.long 0xc0000001, 16; .quad 2, 1' | assemble signed_by_note
attributes novel aeabi_novelty '0, 0, 1, 1' < /dev/null
echo 'int tagged = 1;' | clang-22 --target=aarch64-linux-android -march=armv8.5-a+memtag -fsanitize=memtag-globals -c -xc - -o tagged.o
for kind in -shared -r; do
  refused 'signed.o: .*PAuth ABI' weld $kind signed.o
  refused 'signed_by_note.o: .*PAuth ABI' weld $kind signed_by_note.o
  refused 'novel.o: .*aeabi_novelty' weld $kind novel.o
  refused 'tagged.o: .*memtag globals' weld $kind tagged.o
done

attributes cut_short $bits '1, 0, 0' < /dev/null
attributes strings $bits '1, 1, 0, 0' < /dev/null
attributes too_long <<< '.long 99'
attributes no_length <<< '.long 0'
for name in cut_short strings too_long no_length; do
  refused "$name.o: its AArch64 build attributes are damaged" weld -shared $name.o
done
