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
