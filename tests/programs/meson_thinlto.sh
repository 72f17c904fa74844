# Meson agrees to ThinLTO, and a second link comes from the cache, under each name that it has one for.
# Targets: x86_64
echo 'int main(void) { return 42; }' > main.c
printf "project('example', 'c')\nexecutable('prog', 'main.c')\n" > meson.build
PATH=$BUILD:$PATH
for name in weld gold lld mold; do
  CC=$CLANG CC_LD=$name "$WELD" --run meson setup $name -Db_lto=true -Db_lto_mode=thin -Db_thinlto_cache=true \
    -Db_thinlto_cache_dir="$PWD/$name-cache"
  "$WELD" --run ninja -C $name
  linked_by_weld $name/prog
  exits 42 $name/prog
  rm $name/prog
  "$WELD" --run ninja -C $name
  has '^links +1 hit' weld --lto-cache="$name-cache" --lto-cache-stats
done
