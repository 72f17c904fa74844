# The loader can never bind a hidden or protected symbol, so its absence is more than a warning.
for visibility in default hidden protected; do
  echo "__attribute__((visibility(\"$visibility\"))) extern int gone; int *_start = &gone;" | object $visibility -fPIC
done
for kind in -shared -pie -no-pie; do
  weld $kind default.o --warn-unresolved-symbols -o out
  refused 'error: undefined symbol: gone' weld $kind hidden.o --warn-unresolved-symbols
  refused 'error: undefined symbol: gone' weld $kind protected.o --warn-unresolved-symbols
done
