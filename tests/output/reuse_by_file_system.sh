# The proof for each file system on which weld reuses the previous output: nobody can tell. On the
# others the same must hold, and the file is never reused.
# Targets: x86_64
# shellcheck source=tests/output/mounts.bash
source "${tests:?}/output/mounts.bash"
top=$PWD
for n in 1 2; do echo ".globl _start; _start: .fill 2000000, 1, $n" | assemble $n; done
echo '.globl _start; _start: .fill 9000000, 1, 3' | assemble larger
for name in 1 2 larger; do weld $name.o -o $name; done
link_as() { weld "$top/$1.o" -o "$2" && cmp "$top/$1" "$2"; }
OVERLAY='mount -t overlay overlay -o lowerdir=lower,upperdir=upper,workdir=work merged'

# is_reused yes|no
is_reused() {
  local inode answer=no
  link_as 1 prog
  inode=$(stat -c %i prog)
  link_as larger prog
  [ "$(stat -c %i prog)" != "$inode" ] || answer=yes
  same $answer "$1"
}

# undisturbed FILE COMMAND
undisturbed() {
  link_as 1 "$1"
  start_holder "$2"
  link_as 2 "$1"
  holder_sees "$top/1"
}

check_holders() {
  touch target
  undisturbed prog 'exec hold prog'
  undisturbed prog 'exec 5< prog; echo; read -r; cat <&5'
  undisturbed prog 'ln prog other; exec 5< other; rm other; echo; read -r; cat <&5'
  undisturbed prog 'mount --bind prog target; exec hold target'
  undisturbed prog 'mount --bind prog target; echo; read -r; cat target'
  link_as 1 prog
  mount --bind prog target
  link_as 2 prog
  cmp target "$top/1"
  umount target
}

check_layers() {
  mkdir lower upper work merged
  for layer in lower upper; do
    undisturbed $layer/$layer "$OVERLAY; exec hold merged/$layer"
    undisturbed $layer/$layer "$OVERLAY; test -s merged/$layer; echo; read -r; cat merged/$layer"
  done
}

# like_new COMMAND runs it in a folder that has a previous output, and then links there twice.
like_new() (
  cd "$(mktemp -d -p .)" || exit
  link_as 1 old
  eval "$1"
  link_as 2 old
  link_as 2 new
  describe() { stat -c '%u %g %a' "$1"; getfacl -c "$1"; lsattr "$1" 2> /dev/null | cut -d' ' -f1 || true; }
  same "$(describe old)" "$(describe new)"
  same "$(find . -mindepth 1 | sort | xargs)" './new ./old'
)

check_attributes() {
  like_new 'chgrp 55 .; chmod g+s .'
  like_new 'chown 55 old'
  like_new 'chgrp 55 old'
  like_new 'chmod 7700 old'
  like_new 'umask 027'
  like_new 'setfacl -m u:55:rwx old'
  like_new 'setfacl -d -m u:55:rx .'
  like_new 'setfacl -d -m u::rwx,g::rwx,o::- .; same "$(link_as 1 x; stat -c %a x; rm x)" 770'
  # tmpfs has had these flags since Linux 6.0.
  like_new 'chattr +d old || true'
  like_new 'chattr +A . || true'
}

# keeps_previous PATTERN COMMAND...
keeps_previous() {
  local before
  before=$(stat -c '%i %s %a %y' prog; ls -A)
  refused "cannot write prog: $1" "${@:2}"
  same "$(stat -c '%i %s %a %y' prog; ls -A)" "$before"
  cmp prog "$top/1"
  [ "$(du -k prog | cut -f1)" -lt 2100 ]
}
limited() (ulimit -f 1000; exec 9>&-; weld "$@")
fill_disk() { fallocate -l $(($(stat -f -c '%a * %S' .) - $1)) filler; }

check_lack_of_space() {
  touch errors
  link_as 1 prog
  chmod 4755 prog
  sync -f .
  keeps_previous 'File too large' limited "$top/2.o" -o prog
  fill_disk 3000000
  keeps_previous 'No space left' weld "$top/larger.o" -o prog
  rm filler
}

# Blocks that a copy shares must be replaced before they can be written.
check_shared_blocks() {
  link_as larger prog
  cp --reflink=always prog copy
  fill_disk 3000000
  refused 'cannot write prog: No space left' weld "$top/larger.o" -o prog
  cmp prog "$top/larger"
}

for system in tmpfs ext4 xfs btrfs overlay; do
  mkdir "$top/$system"
  cd "$top/$system" || exit
  mkdir lower upper work merged
  case $system in
    tmpfs) mount -t tmpfs -o size=100m tmpfs merged ;;
    overlay) mount -t tmpfs -o size=100m tmpfs . && cd "$PWD" && mkdir lower upper work merged && $OVERLAY ;;
    *)
      truncate -s 320M image
      if [ $system = ext4 ]; then mkfs.ext4 -q -m 0 image; else mkfs.$system -q image; fi
      mount -o loop image merged || skip 'no loop device can be mounted here'
      ;;
  esac
  cd merged || exit
  case $system in btrfs | overlay) is_reused no ;; *) is_reused yes ;; esac
  check_holders
  [ $system = overlay ] || check_layers
  check_attributes
  # How much btrfs has left cannot be told so closely.
  [ $system = btrfs ] || check_lack_of_space
  [ $system != xfs ] || check_shared_blocks
done
