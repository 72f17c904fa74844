# A section that the script does not name gets a place with the right permissions.
assemble odd <<EOF
.globl own_code, own_constant, own_data, own_zeros
.section code,"ax"; .type own_code, %function; own_code: $(returning 1)
.section constant,"a"; own_constant: .long 2
.section data,"aw"; own_data: .long 4
.section zeros,"aw",%nobits; own_zeros: .skip 10000000
.section .note.mine,"a",%note; .balign 4; .long 4, 0, 1; .asciz "own"
.section remarks,""; .asciz "not loaded"
EOF
object main <<'EOF'
extern int own_code(void), own_constant, own_data, own_zeros[];
int main(int argc, char **argv) {
  if (argc > 1) own_constant = 0;
  own_data += 4;
  return own_code() + own_constant + own_data + own_zeros[2499999]++;
}
EOF
cc main.o odd.o -Wl,--gc-sections -o prog
exits 11 ./prog
exits 139 ./prog write
[ "$(stat -c %s prog)" -lt 100000 ]
has 'not loaded' readelf -p remarks prog
has '^ +[0-9]+ +(\.note\S+ )*\.note\.mine' readelf -lW prog
