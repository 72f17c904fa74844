// Without link-time optimisation, the compiler cannot see this from main.c.
#include "geometry.h"

int area(int width, int height) { return width * height; }
