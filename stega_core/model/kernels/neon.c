/* The forward pass for any 64-bit Arm CPU, such as a Raspberry Pi 4's. */
#include "kernels.h"

#if defined(__aarch64__)
#include "arm.h"

int stega_supports_neon(void) { return 1; }

#define FORWARD stega_forward_neon
#define TILE WIDENED
#define tile widening_tile

#include "forward.h"
#else
int stega_supports_neon(void) { return 0; }
#endif
