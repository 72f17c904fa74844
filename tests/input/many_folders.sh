# With many folders and libraries, weld lists each folder once, and still finds what GNU ld finds.
# Targets: x86_64
strace -o /dev/null true || skip 'strace cannot trace here'
echo '.globl _start; _start:' | assemble main
folders=() libraries=()
for n in $(seq 150); do
  mkdir "$n"
  # Each library is in its own folder and the next, so the order of the search decides.
  echo "found_$n = $n;" > "$n/lib$n.a"
  echo "found_$((n - 1)) = 0;" > "$n/lib$((n - 1)).so"
  folders+=("-L$n") libraries+=("-l$n")
done
echo 'shared_first = 1;' > 7/libboth.so
echo 'shared_first = 0;' > 7/libboth.a
mkdir 9/sub
echo 'in_subfolder = 1;' > 9/sub/file
echo 'SEARCH_DIR(late)' > search
mkdir late
echo 'in_late_folder = 1;' > late/liblate.a
arguments=(main.o -Labsent "${folders[@]}" "${libraries[@]}" -lboth -l:sub/file search -llate)
weld "${arguments[@]}" -o ours
ld.bfd "${arguments[@]}" -o theirs
same "$(nm ours | grep -E 'found_|_first|in_')" "$(nm theirs | grep -E 'found_|_first|in_')"
has '0096 A found_150' nm ours
refused 'cannot find -lLATE' weld "${arguments[@]}" -lLATE

# Trying every folder in turn would take over 22,000 calls.
if is_sanitized; then exit 0; fi
strace -f -o calls -e openat "$WELD" "${arguments[@]}" -o ours
[ "$(count openat calls)" -lt 3000 ]
