# An output that cannot be renamed over is written in place, and so are the side outputs.
# Targets: x86_64
# shellcheck source=tests/output/mounts.bash
source "${tests:?}/output/mounts.bash"
echo ".globl _start; _start: $(exit_code 4)" | assemble small -g
echo ".globl _start; _start: $(exit_code 4); .fill 3000000" | assemble large -g
echo '.globl _start; _start: .byte _start; .fill 3000000' | assemble bad
FILES=(prog map deps link.tar)
# Another user may not be able to reach the build, or this folder by its absolute path.
cp "$WELD" linker
as_nobody() { setpriv --reuid=65534 --regid=65534 --clear-groups "$@"; }

# link_all FOLDER INPUT [WRAPPER]
link_all() (cd "$1" && ${3:-} ../linker "../$2.o" -o prog -Map=map --dependency-file=deps --reproduce=link.tar)

# check FOLDER [WRAPPER]
check() {
  local inodes
  inodes=$(ls -iA "$1")
  for input in large small; do
    link_all expected $input
    link_all "$1" $input "${2:-}"
    for file in prog map deps; do cmp "expected/$file" "$1/$file"; done
    has "$input.o" tar tf "$1/link.tar"
  done
  refused 'out of range' link_all "$1" bad "${2:-}"
  cmp expected/prog "$1/prog"
  same "$(ls -iA "$1")" "$inodes"
}

mkdir expected outside mounted read-only closed sticky
chmod 755 . && chmod a+r ./*.o
for file in "${FILES[@]}"; do touch {outside,mounted,read-only,closed,sticky}/"$file"; done
mount --bind -o ro read-only read-only
for folder in mounted read-only; do
  for file in "${FILES[@]}"; do mount --bind "outside/$file" "$folder/$file"; done
  check $folder
  exits 4 outside/prog
done

chmod 666 closed/* sticky/*
chmod 755 closed
chmod 1777 sticky
check closed as_nobody
check sticky as_nobody
chmod 644 closed/prog sticky/prog
for folder in closed sticky; do refused 'cannot write prog: Permission denied' link_all $folder small as_nobody; done

# A process that has the previous output loaded would see its code change.
start_holder 'exec hold outside/prog'
refused 'cannot write mounted/prog: Text file busy' weld large.o -o mounted/prog
holder_sees expected/prog

mkdir tiny
mount -t tmpfs -o size=1m tmpfs tiny
cp expected/prog tiny/prog
mount --bind tiny/prog mounted/prog
refused 'cannot write mounted/prog: No space left' weld large.o -o mounted/prog
cmp tiny/prog expected/prog
