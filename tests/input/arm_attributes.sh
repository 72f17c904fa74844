# Arm's build attributes are merged as GNU ld merges them, and conflicts name both files.
# Targets: armhf

# tagged NAME TAG=VALUE... makes NAME.o, which has some code and exactly those attributes. A value
# in quotes is a string.
tagged() {
  local pair
  {
    echo '.text; .word 0; .section .tags, "", %0x70000003'
    echo '.byte 65; 1: .4byte 3f - 1b; .asciz "aeabi"; 2: .byte 1; .4byte 3f - 2b'
    for pair in "${@:2}"; do
      if [[ $pair == *\" ]]; then echo ".uleb128 ${pair%%=*}; .asciz ${pair#*=}"; else echo ".uleb128 ${pair/=/,}"; fi
    done
    echo '3:'
  } | as -o "$1.o"
  objcopy -R .ARM.attributes --rename-section .tags=.ARM.attributes "$1.o"
}
abi_of() { readelf -hA "$1" | grep -E 'Flags:|Tag_'; }
like_gnu_ld() {
  local mode
  for mode in -r -e0; do
    ld.bfd $mode -z muldefs -z noexecstack "$@" -o expected
    weld $mode -z muldefs "$@" -o actual
    same "$(abi_of actual)" "$(abi_of expected)"
  done
}
# conflict PATTERN FILE... expects an error, which --no-warn-mismatch suppresses.
conflict() {
  refused "$1" weld -e0 "${@:2}" -o prog
  weld -e0 --no-warn-mismatch --fatal-warnings "${@:2}" -o prog
}

# What compilers write.
compiled() { echo 'float same(float x) { return x; }' | object "$@"; }
compiled v4t -march=armv4t -marm -mfloat-abi=soft
compiled v6kz -march=armv6kz+fp -marm -mfloat-abi=softfp -Os
compiled v6t2 -march=armv6t2 -mfloat-abi=soft -ffast-math
compiled m0 -mcpu=cortex-m0 -mfloat-abi=soft
compiled m4 -mcpu=cortex-m4 -mfpu=fpv4-sp-d16
compiled m7 -mcpu=cortex-m7 -mfpu=fpv5-d16
compiled m23 -mcpu=cortex-m23 -mfloat-abi=soft
compiled m33 -mcpu=cortex-m33 -mfpu=fpv5-sp-d16
compiled neon -mcpu=cortex-a9 -mfpu=neon
compiled a7 -mcpu=cortex-a7 -mfpu=vfpv4-d16
echo 'float same(float x) { return x; }' | "$CLANG" -c -xc - -mcpu=cortex-a53 -o a53.o
like_gnu_ld a53.o
like_gnu_ld v4t.o m0.o v4t.o
like_gnu_ld m0.o m23.o
like_gnu_ld m4.o m7.o
like_gnu_ld m4.o m33.o
like_gnu_ld a7.o a53.o
like_gnu_ld v6kz.o v6t2.o
has 'Tag_CPU_arch: v7$' abi_of actual
has 'Version5 EABI, soft-float ABI$' abi_of actual
like_gnu_ld neon.o a7.o
has 'Tag_FP_arch: VFPv4$' abi_of actual
has 'Version5 EABI, hard-float ABI$' abi_of actual

# The loader depends on the floating-point ABI.
weld -pie -e0 neon.o -o prog
has 'interpreter: /lib/ld-linux-armhf.so.3' readelf -lW prog
weld -pie -e0 v4t.o -o prog
lacks armhf readelf -lW prog

# Code that passes no floating-point values goes with either ABI, and raw data with anything.
tagged no_floats 6=10
tagged either 6=10 23=3 28=3
echo data > raw
objcopy -I binary -O elf32-littlearm raw raw.o
like_gnu_ld no_floats.o either.o neon.o no_floats.o
like_gnu_ld neon.o
weld -e0 raw.o neon.o -z muldefs -b binary raw -o prog
same "$(abi_of prog)" "$(abi_of expected)"

# Rare tags: Tag_conformance, Tag_nodefaults, Tag_also_compatible_with and the old number of
# Tag_MPextension_use.
tagged thumb1 67='"2.09"' 64=0 6=2 9=1 65='"\6\13"' 70=1
like_gnu_ld thumb1.o thumb1.o
like_gnu_ld m23.o thumb1.o
tagged optional 6=10 100=1 229='"text"'
weld -r optional.o -o merged.o
same "$(readelf -A merged.o | grep Tag_ | xargs)" 'Tag_CPU_arch: v7'
tagged mandatory 6=10 188=1
conflict 'mandatory.o: it requires the build attribute 188' mandatory.o
tagged future 6=99
conflict 'future.o: its Arm architecture, number 99, is unknown' future.o
tagged private 32='1; .asciz "ACME"; .byte 6, 10'
conflict "private.o: it must be linked by the toolchain 'ACME'" private.o

tagged soft 6=10 23=3
conflict 'soft.o passes floating-point .* core registers.*, but neon.o .* VFP registers' no_floats.o either.o neon.o soft.o
tagged micro 6=10 7=77
conflict 'micro.o is for the M profile, but neon.o is for the A profile' no_floats.o neon.o micro.o
tagged v6m 6=11
tagged baseline 6=16
conflict 'baseline.o is for Arm v8-M.baseline, but v4t.o is for Arm v4T' v4t.o v6m.o baseline.o
tagged rwpi 6=10 14=1 15=2
conflict 'rwpi.o uses R9 as the static base, but neon.o uses R9 as an ordinary register' neon.o rwpi.o
tagged ieee 38=1
tagged alternative 38=2
conflict 'alternative.o uses the alternative format for fp16, but ieee.o uses the IEEE' ieee.o alternative.o
echo nop | as -meabi=gnu -o old.o
conflict 'old.o is for an ABI from before the EABI, but neon.o is for version 5' old.o neon.o

tagged short 18=2 26=1
warnings() { weld -e0 neon.o short.o -o prog "$@" 2>&1; }
has 'warning: short.o has a 2-byte wchar_t, but neon.o has a 4-byte wchar_t' warnings --no-enum-size-warning
has 'warning: short.o has enums of variable size, but neon.o has 32-bit enums' warnings --no-wchar-size-warning
same "$(warnings --no-enum-size-warning --no-wchar-size-warning)" ''

# Damage to the version, to each of the two sizes, and to the end of the last value.
for offset in 0 1 12 17; do
  cp no_floats.o damaged.o
  printf '\377' | overwrite damaged.o .ARM.attributes $offset
  refused 'damaged.o: its Arm build attributes are damaged' weld -r damaged.o -o merged.o
done
