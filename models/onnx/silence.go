package onnx

/*
#include <stdio.h>

static void silence(void) {
	FILE *nowhere = fopen("/dev/null", "we");
	if (nowhere != NULL) {
		stdout = stderr = nowhere;
	}
}
*/
import "C"

import (
	"os"
	"sync"
)

// silenceLibraries discards what Dawn, the Vulkan loader and the drivers print, for which they have
// no switch. It replaces C's streams and not the file descriptors, so Go's own output goes on.
var silenceLibraries = sync.OnceFunc(func() {
	if os.Getenv("VK_LOADER_DEBUG") == "" {
		C.silence()
	}
})
