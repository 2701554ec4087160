// Package testgpu gives tests a WebGPU adapter on a machine with no GPU.
package testgpu

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/tubular/tubular/internal/testfiles"
)

// DriversVariable tells the Vulkan loader which drivers to use. A process reads it when it first opens WebGPU.
const DriversVariable = "VK_ICD_FILENAMES"

// SwiftShaderDriver is the software adapter that comes with Debian's Chromium.
const SwiftShaderDriver = "/usr/lib/chromium/vk_swiftshader_icd.json"

// SwiftShader returns SwiftShaderDriver, or skips the test.
func SwiftShader(t testing.TB) string {
	loaders, _ := filepath.Glob("/usr/lib/*-linux-gnu/libvulkan.so.1")
	if _, err := os.Stat(SwiftShaderDriver); err != nil || loaders == nil {
		t.Skip("SwiftShader is missing; on Debian, install chromium and libvulkan1")
	}
	return SwiftShaderDriver
}

// Card builds a driver under which SwiftShader is a discrete GPU named "Test Card", which prints to
// standard error. After unplug, its device is lost.
func Card(t testing.TB) (driver string, unplug func()) {
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	dir, swiftShader := t.TempDir(), filepath.Join(filepath.Dir(SwiftShader(t)), "libvk_swiftshader.so")
	driver, library, plug := filepath.Join(dir, "card.json"), filepath.Join(dir, "card.so"), filepath.Join(dir, "plug")
	compile := exec.Command("cc", "-shared", "-fPIC", "-o", library, fmt.Sprintf("-DPLUG=%q", plug),
		fmt.Sprintf("-DSWIFTSHADER=%q", swiftShader), filepath.Join(testfiles.Root(), "internal/testgpu/testdata/card.c"), "-ldl")
	compile.Stderr = os.Stderr
	check(compile.Run())
	manifest := fmt.Sprintf(`{"file_format_version": "1.0.0", "ICD": {"library_path": %q, "api_version": "1.3.0"}}`, library)
	check(os.WriteFile(driver, []byte(manifest), 0o600))
	check(os.WriteFile(plug, nil, 0o600))
	return driver, func() { check(os.Remove(plug)) }
}
