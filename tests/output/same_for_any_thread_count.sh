# The output's bytes do not depend on how many threads made it.
cat > main.cc <<'EOF'
#include <iostream>
#include <regex>
int main() { std::cout << std::regex_replace("a-b", std::regex("-"), "+"); }
EOF
g++ -g -fPIC -ffunction-sections -c main.cc
for flags in -static "${KINDS[-1]} -Wl,--gc-sections" '-shared -static-libstdc++ -Wl,--hash-style=both'; do
  read -ra flags <<< "$flags"
  for threads in 1 2 7 16; do
    cxx "${flags[@]}" main.o -Wl,--build-id,--threads=$threads -o out
    [ $threads != 1 ] || cp out expected
    cmp out expected
  done
done
