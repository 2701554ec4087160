package onnx

import "syscall"

// listAdapters names the chip, which on Apple silicon holds the only GPU that Metal offers.
func listAdapters() ([]Adapter, error) {
	chip, err := syscall.Sysctl("machdep.cpu.brand_string")
	if err != nil {
		chip = "Apple silicon"
	}
	return []Adapter{{Name: chip + " (Metal)"}}, nil
}
