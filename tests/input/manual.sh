# The manual page and the completions come from the option table.
"$WELD" --help=man > weld.1
has '--gc-sections' env MANWIDTH=200 man -l weld.1
# shellcheck disable=SC1090
source <("$WELD" --help=bash)
COMP_WORDS=(weld --gc-se) COMP_CWORD=1
_weld
same "${COMPREPLY[*]}" --gc-sections
COMP_WORDS=(weld -z relr) COMP_CWORD=2
_weld
same "${COMPREPLY[*]}" relro
has '^#compdef weld' "$WELD" --help=zsh
