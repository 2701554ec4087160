package onnx

/*
#cgo LDFLAGS: -ldl
#include <dlfcn.h>
#include <stdint.h>
#include <stddef.h>

// These follow the layouts of Vulkan 1.0, so that building needs no Vulkan headers.
typedef struct { int32_t type; const void *next; const char *name; uint32_t version;
	const char *engine; uint32_t engineVersion, apiVersion; } applicationInfo;
typedef struct { int32_t type; const void *next; uint32_t flags; const applicationInfo *application;
	uint32_t layerCount; const void *layers; uint32_t extensionCount; const void *extensions; } instanceInfo;
typedef struct {
	// VkPhysicalDeviceProperties, with room to spare for its limits.
	uint32_t apiVersion, driverVersion, vendor, device, kind;
	char name[256];
	uint64_t limits[128];
	// VkPhysicalDeviceFeatures.
	uint32_t features[55];
} physicalDevice;

// listDevices returns how many devices it has described, or -1 if there is no Vulkan loader.
static int listDevices(physicalDevice *devices, uint32_t count, uint32_t apiVersion) {
	void *loader = dlopen("libvulkan.so.1", RTLD_NOW);
	if (loader == NULL) {
		return -1;
	}
	int32_t (*create)(const instanceInfo *, const void *, void **) = dlsym(loader, "vkCreateInstance");
	int32_t (*enumerate)(void *, uint32_t *, void **) = dlsym(loader, "vkEnumeratePhysicalDevices");
	void (*getProperties)(void *, void *) = dlsym(loader, "vkGetPhysicalDeviceProperties");
	void (*getFeatures)(void *, void *) = dlsym(loader, "vkGetPhysicalDeviceFeatures");
	void (*destroy)(void *, const void *) = dlsym(loader, "vkDestroyInstance");
	if (!create || !enumerate || !getProperties || !getFeatures || !destroy) {
		return -1;
	}
	applicationInfo application = {.type = 0, .apiVersion = apiVersion};
	instanceInfo info = {.type = 1, .application = &application};
	void *instance, *handles[count];
	if (create(&info, NULL, &instance) != 0) {
		return 0;
	}
	if (enumerate(instance, &count, handles) < 0) {
		count = 0;
	}
	for (uint32_t i = 0; i < count; i++) {
		getProperties(handles[i], &devices[i]);
		getFeatures(handles[i], devices[i].features);
	}
	destroy(instance, NULL);
	return count;
}
*/
import "C"

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

const (
	mostDevices = 32
	vulkan11    = 1<<22 | 1<<12
	// These are values of VkPhysicalDeviceType.
	integratedGPU, discreteGPU, cpuDevice = 1, 2, 4
)

// neededFeatures are the places in VkPhysicalDeviceFeatures of those without which Dawn refuses a device:
// robustBufferAccess, fullDrawIndexUint32, imageCubeArray, independentBlend, sampleRateShading,
// depthBiasClamp, fragmentStoresAndAtomics, and the four shader…ArrayDynamicIndexing.
var neededFeatures = []int{0, 1, 2, 3, 6, 12, 26, 33, 34, 35, 36}

// listAdapters returns the Vulkan devices that Dawn may accept, in the order in which it tries them
// for high performance: discrete, integrated, on the CPU, and others.
func listAdapters() ([]Adapter, error) {
	devices := make([]C.physicalDevice, mostDevices)
	count := C.listDevices(&devices[0], mostDevices, vulkan11)
	if count < 0 {
		return nil, errors.New("there is no Vulkan loader; install libvulkan1 (vulkan-loader on Fedora) and your GPU's driver")
	}
	devices = devices[:count]
	rank := func(device C.physicalDevice) int {
		return slices.Index([]C.uint32_t{cpuDevice, integratedGPU, discreteGPU}, device.kind)
	}
	slices.SortStableFunc(devices, func(a, b C.physicalDevice) int { return rank(b) - rank(a) })
	var adapters []Adapter
	var refused []string
	for i, device := range devices {
		name := C.GoString(&devices[i].name[0])
		lacks := func(feature int) bool { return device.features[feature] == 0 }
		if device.apiVersion < vulkan11 || slices.ContainsFunc(neededFeatures, lacks) {
			refused = append(refused, name)
			continue
		}
		adapters = append(adapters, Adapter{Name: name, Software: device.kind != discreteGPU && device.kind != integratedGPU})
	}
	const cure = "install your GPU's Vulkan driver: NVIDIA's own, or mesa-vulkan-drivers for AMD and Intel"
	switch {
	case len(adapters) > 0:
		return adapters, nil
	case len(refused) > 0:
		return nil, fmt.Errorf("the only Vulkan devices lack features that WebGPU needs (%s); %s", strings.Join(refused, ", "), cure)
	}
	return nil, errors.New("there is no Vulkan device; " + cure)
}
