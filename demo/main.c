// Prints the area of a field. The arithmetic is in another file.
#include "geometry.h"

#include <stdio.h>

int main(void) { printf("The field is %d square metres.\n", area(6, 7)); }
