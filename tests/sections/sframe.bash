# What the tests of .sframe share. sframe.py explains the formats and the functions' names.

# with_sframe NAME FORMAT FUNCTION... makes NAME.o.
with_sframe() { sframe_source "${@:2}" | assemble "$1"; }
sframe_source() { python3 -SB "${tests:?}/sections/sframe.py" write "$@"; }
table_of() { python3 -SB "${tests:?}/sections/sframe.py" read "$1"; }

# lists FILE FORMAT FUNCTION... checks that the table has just those functions, in that order.
lists() {
  local name expected=$2
  for name in "${@:3}"; do expected+=$'\n'"$name 8 0:8 4:${name:1},-16"; done
  same "$(table_of "$1")" "$expected"
}
