# A function that keeps more registers than usual is marked so if any file says that it does.
# Targets: aarch64 riscv64
directive=.variant_pcs tag=AARCH64_VARIANT_PCS
[ "$TARGET" = aarch64 ] || directive=.variant_cc tag=RISCV_VARIANT_CC
printf '.data\n.quad vec\n' | assemble pointer
printf '.globl caller\ncaller: %s vec\n' "$JUMP" | assemble caller
printf '%s vec\n.data\n.quad vec\n' $directive | assemble marker
printf '.globl vec\n.type vec, %%function\nvec: ret\n' | assemble unmarked
weld -shared unmarked.o -o unmarked.so
weld -r pointer.o marker.o -o joined.o
for others in 'pointer.o marker.o' 'unmarked.o marker.o' 'marker.o unmarked.so' joined.o; do
  read -ra files <<< "$others"
  weld -shared caller.o "${files[@]}" -o out.so
  has $tag readelf -d out.so
  has '\[VARIANT_(PCS|CC)\].* vec$' readelf --dyn-syms -W out.so
done
weld -shared caller.o unmarked.o -o out.so
lacks VARIANT readelf -dW --dyn-syms out.so
