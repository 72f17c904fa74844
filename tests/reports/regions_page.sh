# The page shows the memory regions of a program that does not fit, and their names stay text.
# Targets: x86_64
printf '.data\n.byte 1, 2, 3, 4\n.bss\n"<img src=x>": .zero 2000\n.size "<img src=x>", 2000\n' | assemble main
echo 'MEMORY { ROM : o = 0xffffffff80000000, l = 1K  "<i>RAM" : o = 0x2000, l = 1K }
  SECTIONS { .data : { *(.data) } >"<i>RAM" AT>ROM "<u>bss" : { *(.bss) } >"<i>RAM" /DISCARD/ : { *(*) } }' > script
refused 'overflows by 980 bytes' weld -T script main.o -e 0 --report=report.html
python3 -B "${tests:?}/reports/drive_regions.py" report.html
