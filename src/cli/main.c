#include <stdio.h>

int main(void) {
    puts("downwind " DOWNWIND_VERSION);
    return 0;
}
