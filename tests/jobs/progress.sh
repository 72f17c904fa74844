# A link that lasts shows its progress on a terminal, and takes the line away again.
# Targets: x86_64
# shellcheck source=tests/jobs/program.bash
source "${tests:?}/jobs/program.bash"
make_program
mkdir bin
printf '#!/bin/sh\nsleep 0.15\nexec %s "$@"\n' "$(command -v as)" > bin/as
chmod +x bin/as
gcc -O2 -flto -c ./*.c
link="gcc -B$LD_DIR -Bbin -O2 -flto=1 -flto-partition=1to1 *.o"
TERM=xterm script -qec "$link" /dev/null > screen
has 'LTO: [0-9]+ of 13 jobs done, 0 cached, about [0-9]+ s left' cat screen
same "$(tail -c 4 screen)" $'\r\e[K'
same "$(wc -l < screen)" 0
same "$(sh -c "$link" 2>&1)" ''

# A distributor can ask a question there.
printf '#!/bin/sh\nread -r answer < /dev/tty; echo "$answer" > answer\n' > ask
chmod +x ask
rm bin/as
echo yes | TERM=xterm script -qec "$link -Wl,--lto-distributor=./ask" /dev/null > screen
same "$(cat answer)" yes
