package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"strings"
)

// These read Linux's /proc. Elsewhere a running process's peak is 0, which tables leave out.

// forgetOwnPeak lowers this process's peak memory to what it needs now.
func forgetOwnPeak() {
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)
}

// statusMegabytes reads one field of a process's status, such as VmRSS, or its peak, VmHWM.
func statusMegabytes(pid int, field string) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), field+":")
	var kilobytes float64
	_, _ = fmt.Sscan(rest, &kilobytes)
	return kilobytes / 1024
}

// rendererPeak is the highest peak among the browser's pages that descend from a process.
func rendererPeak(pid int) (megabytes float64) {
	if command, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid)); bytes.Contains(command, []byte("--type=renderer")) {
		return statusMegabytes(pid, "VmHWM")
	}
	processes, _ := filepath.Glob("/proc/[0-9]*")
	for _, process := range processes {
		if status, _ := os.ReadFile(process + "/status"); bytes.Contains(status, fmt.Appendf(nil, "\nPPid:\t%d\n", pid)) {
			child, _ := strconv.Atoi(filepath.Base(process))
			megabytes = max(megabytes, rendererPeak(child))
		}
	}
	return megabytes
}
