# The build id follows the output's contents, in each style.
id_of() { readelf -n "$1" | sed -n 's/.*Build ID: //p'; }
for n in 1 2; do
  echo ".globl _start; _start: .fill 700000; .byte $n" | assemble $n
  weld --build-id $n.o -o out$n
done
weld --build-id=sha1 1.o -o again
[[ $(id_of out1) =~ ^[0-9a-f]{40}$ ]]
same "$(id_of again)" "$(id_of out1)"
[ "$(id_of out1)" != "$(id_of out2)" ]

# A change in a table that weld makes counts too.
weld --build-id -shared -soname a 1.o -o out1
weld --build-id -shared -soname b 1.o -o out2
[ "$(id_of out1)" != "$(id_of out2)" ]

weld --build-id=md5 1.o -o out
[[ $(id_of out) =~ ^[0-9a-f]{32}$ ]]
weld --build-id=xx 1.o -o out
[[ $(id_of out) =~ ^[0-9a-f]{32}$ ]]

# This id is the SHA-256 of the SHA-256 of each MiB of the file, in which the id is still zero.
echo '.data; .fill 1500000, 1, 7' | assemble large
weld --build-id=sha256 1.o large.o -o out
id=$(id_of out)
head -c 32 /dev/zero | overwrite out .note.gnu.build-id 16
same "$(split -b 1M --filter=sha256sum out | tr -d ' \n-' | tr a-f A-F | basenc -d --base16 | sha256sum)" "$id  -"

weld --build-id=0xC0ffee 1.o -o out
same "$(id_of out)" c0ffee
weld --build-id=uuid 1.o -o out1
weld --build-id=uuid 1.o -o out2
[ "$(id_of out1)" != "$(id_of out2)" ]
weld --build-id --build-id=none 1.o -o out
same "$(id_of out)" ""
