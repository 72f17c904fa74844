# A pass plugin or a pipeline changes the code, and the cache follows a change to the plugin.
# Targets: x86_64
# shellcheck source=tests/jobs/compare.bash
source "${tests:?}/jobs/compare.bash"
use_new_clang
# LLVM's C++ headers take long to compile, so the pass's result comes from a small file of its own.
cat > pass.cc <<'EOF'
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"
using namespace llvm;
extern "C" int wanted;
struct Answer : PassInfoMixin<Answer> {
  PreservedAnalyses run(Module &module, ModuleAnalysisManager &) {
    if (GlobalVariable *answer = module.getNamedGlobal("answer"); answer && answer->hasInitializer())
      answer->setInitializer(ConstantInt::get(answer->getValueType(), wanted));
    return PreservedAnalyses::none();
  }
};
extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "answer", "1", [](PassBuilder &builder) {
    builder.registerOptimizerLastEPCallback([](ModulePassManager &passes, auto...) { passes.addPass(Answer()); });
    builder.registerFullLinkTimeOptimizationLastEPCallback([](ModulePassManager &passes, auto) { passes.addPass(Answer()); });
  }};
}
EOF
"$CLANG" -std=c++17 -w -fPIC -fno-rtti -I"$(llvm_tool config --includedir)" -c pass.cc
make_plugin() { echo "int wanted = $1;" | cc -shared -fPIC pass.o -xc - -o pass.so; }
echo 'volatile int answer = 1; int helper(void) { return answer; } int third(int n) { return n / 3; }' > helper.c
echo 'int helper(void), listed __attribute__((section("list"))) = 1; int main(void) { return helper(); }' > main.c
link() { lto_cc main.o helper.o -Wl,-u,answer,-u,third "$@"; }

for mode in llvm llvm-thin; do
  use_lto $mode
  lto_cc -c main.c helper.c
  for wanted in 42 43; do
    make_plugin $wanted
    unchanged link -Wl,--load-pass-plugin=./pass.so
    exits $wanted ./warm.prog
    has ': cached' cat warm.work
    [[ $mode = llvm || $("$CLANG" -dumpversion) = 22.* ]] || has 'helper.o: ran here' cat cold.work
  done

  # What the settings leave alone is compiled just as LLVM's plugin compiles it.
  link -o usual
  link -Wl,--lto-aa-pipeline=default -o prog
  cmp usual prog
  unchanged link -Wl,--lto-newpm-passes=globaldce
  has "$CALLS.*helper" code_of main warm.prog
  unchanged link -Wl,--lto-newpm-passes='cgscc(inline)'
  lacks helper code_of main warm.prog
  refused "unable to parse AA pipeline.*nonsense" link -Wl,--lto-aa-pipeline=nonsense
  link -Wl,--lto-CGO0 -o prog
  exits 1 ./prog
  has idiv code_of third prog
  lacks idiv code_of third usual
done
refused 'cannot open ./absent.so, which --load-pass-plugin names' link -Wl,--load-pass-plugin=./absent.so
refused 'no equivalent of .*thinlto-index-only' link -Wl,--load-pass-plugin=./pass.so,--thinlto-index-only
