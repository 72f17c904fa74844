# Fortran's COMMON blocks take their values from a BLOCK DATA unit in an archive.
# Targets: x86_64 i386 armhf
[ "$TARGET" != armhf ] || stand_in gfortran "$TRIPLET-gfortran"
cat > data.f90 <<'EOF'
block data
  common /sizes/ n
  data n /42/
end
EOF
cat > main.f90 <<'EOF'
common /sizes/ n
print '(i0)', n
end
EOF
gfortran -c data.f90
archive data data.o
gfortran -B"$LD_DIR" main.f90 libdata.a -o prog
same "$(./prog)" 42
