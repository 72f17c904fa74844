# The recipes of docs/using.md, for CMake, Meson and Autotools.
# Targets: x86_64 i386
echo 'int inner(void) { return 40; } int api(void) { return inner() + 2; }' > lib.c
echo 'int api(void); int main(void) { return api(); }' > main.c
echo 'V1 { global: api; local: *; };' > lib.map
flag=-B$("$WELD" --print-ld-dir)

# check PROGRAM LIBRARY
check() {
  linked_by_weld "$1"
  linked_by_weld "$2"
  exits 42 env LD_LIBRARY_PATH="$(dirname "$2")" "$1"
  same "$(exports "$2")" api@@V1
}

cat > CMakeLists.txt <<'EOF'
cmake_minimum_required(VERSION 3.13)
project(example C)
set(CMAKE_INSTALL_RPATH $ORIGIN/../lib)
add_library(x SHARED lib.c)
target_link_options(x PRIVATE -Wl,--version-script=${CMAKE_SOURCE_DIR}/lib.map)
add_executable(prog main.c)
target_link_libraries(prog x)
install(TARGETS prog x)
EOF
LDFLAGS=$flag cmake -B cmake -G Ninja -DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON -DCMAKE_INSTALL_PREFIX="$PWD/installed"
cmake --build cmake --target install
check cmake/prog cmake/libx.so
exits 42 installed/bin/prog
cmake -B plain
"$WELD" --run make -C plain
check plain/prog plain/libx.so

cat > meson.build <<'EOF'
project('example', 'c')
x = shared_library('x', 'lib.c', link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'lib.map')
executable('prog', 'main.c', link_with: x)
EOF
LDFLAGS=$flag meson setup meson
ninja -C meson
check meson/prog meson/libx.so

printf '%s\n' 'AC_INIT([example], [1])' 'AM_INIT_AUTOMAKE([foreign])' AC_PROG_CC LT_INIT 'AC_CONFIG_FILES([Makefile])' AC_OUTPUT > configure.ac
cat > Makefile.am <<'EOF'
lib_LTLIBRARIES = libx.la libonly.la
libx_la_SOURCES = lib.c
libx_la_LDFLAGS = -Wl,--version-script=lib.map
libonly_la_SOURCES = lib.c
libonly_la_LDFLAGS = -export-symbols-regex ^api
bin_PROGRAMS = prog
prog_SOURCES = main.c
prog_LDADD = libx.la
EOF
autoreconf -i
"$WELD" --run sh -c './configure && make'
check .libs/prog .libs/libx.so
same "$(exports .libs/libonly.so)" api
