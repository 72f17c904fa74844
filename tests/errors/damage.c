// Copies standard input with a few bytes changed or its end cut off, as the seed decides.
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  static unsigned char data[1 << 20];
  size_t size = fread(data, 1, sizeof data, stdin);
  if (argc != 2 || size == 0)
    return 2;
  srandom(strtoul(argv[1], NULL, 10));
  if (random() % 16 == 0)
    size = 1 + random() % size;
  for (long changes = 1 + random() % 6; changes > 0; changes--)
    data[random() % size] = random() % 4 ? random() : 0xff;
  return fwrite(data, 1, size, stdout) != size;
}
