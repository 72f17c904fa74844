# GHC, which may ask for gold, links with weld and has no complaint about it.
# Targets: x86_64
echo 'main = putStrLn "hello"' > Main.hs
"$WELD" --run ghc -v0 Main.hs -o by-run 2> messages
ghc -v0 -optl-B"$LD_DIR/run" Main.hs -o by-flag 2>> messages
same "$(cat messages)" ''
for program in by-run by-flag; do
  linked_by_weld $program
  same "$(./$program)" hello
done
