# The README's edit loops, for make and for CMake, as it gives them.
# Targets: x86_64
export XDG_CACHE_HOME=$PWD/caches PATH=$BUILD:$PATH EDITOR=$PWD/editor
cat > editor <<'EOF'
#!/bin/sh
sleep 0.05
echo "int parse(void) { return $(($(tr -dc 0-9 < "$1") + 1)); }" > "$1"
EOF
chmod +x editor

# recipe WORD prints the README's block of commands that has the working set and that word.
recipe() {
  awk -v RS='```' "/WELD_LTO_WORKING_SET/ && / $1/ && /^sh/" "${tests:?}/../README.md" | sed '1d; /^$/d'
}

start() {
  mkdir "$1"
  cd "$1"
  echo 'int parse(void) { return 1; }' > parser.c
  echo 'int parse(void); int twice(void) { return 2 * parse(); }' > twice.c
  echo 'int twice(void); int main(void) { return twice(); }' > main.c
  same "$(recipe "$1" | wc -l)" 3
}

start make
echo 'main: main.o parser.o twice.o' > Makefile
bash -ec "$(recipe make)"
exits 4 ./main
has 'working set: parser.o$' readelf -p .comment main

cd ..
start cmake
printf '%s\n' 'cmake_minimum_required(VERSION 3.13)' 'project(example C)' \
  'add_library(parts parser.c twice.c)' 'add_executable(main main.c)' \
  'target_link_libraries(main parts)' > CMakeLists.txt
bash -ec "$(recipe cmake); $(recipe cmake | tail -n 1)"
exits 6 out/main
has 'working set: libparts.a\(parser.c.o\)$' readelf -p .comment out/main
