# A value that just fits is stored, and one that just does not is an error that says where.
# Targets: x86_64
check() {
  echo ".globl _start; _start: .reloc ., R_X86_64_$1, value; .quad 0" | assemble use
  for value in "$2" "$3"; do
    echo ".globl value; value = $value" | assemble value
    weld use.o value.o
  done
  for value in "$2 - 1" "$3 + 1"; do
    echo ".globl value; value = $value" | assemble value
    refused "use.o:\(.text\+0x0\): relocation R_X86_64_$1 against value is out of range" weld use.o value.o
  done
}
check 8 -128 255
check 16 -32768 65535
check 32 0 0xffffffff
check 32S -0x80000000 0x7fffffff
check PC32 '0x401000 - 0x80000000' '0x401000 + 0x7fffffff'
