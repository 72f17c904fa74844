# Scripts and response files read the same with a byte-order mark, CRLF, comments and quotes.
mkdir "it's a földer"
echo 'int main(void) { return 5; }' | object "it's a földer/a \"b\""
echo 'int hidden;' | object '#other'
printf '\xef\xbb\xbf# The inputs, don'"'"'t move\r\n"it'"'"'s a földer/a \\"b\\".o" # one\r\n#other.o\r\n--version-script\t'"'my versions'"' -E "my script"' > arguments
printf '\xef\xbb\xbf/* all */ {\r\n  global: "main"; # only\r\n  local: *;\r\n};' > 'my versions'
printf '\xef\xbb\xbf// a comment\r\nSECTIONS {\r\n  ".my data" : { LONG(1) }\r\n}\r\nINSERT AFTER .data' > 'my script'
weld -shared @arguments -o prog
same "$(exports prog)" main
has ' .my data ' readelf -SW prog

# No-break spaces come from web pages, and a byte-order mark in the middle from joining files.
printf '.section one, "a"; .byte 1; .section two, "a"; .byte 2' | assemble parts
printf 'SECTIONS\xc2\xa0{ both\xc2\xa0: { *(one\xc2\xa0two) } }\n\xef\xbb\xbfsize = SIZEOF(both);' > pasted
weld -e 0 -T pasted parts.o -o prog
has '^0*2 A size' nm prog
printf '/* old */\r\rSECTIONS { ? }' > returns
refused 'returns:3:' weld -T returns parts.o
