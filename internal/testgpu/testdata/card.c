// A Vulkan driver that passes SwiftShader off as a discrete card, and loses its device while the
// file PLUG is missing. PLUG and SWIFTSHADER are paths, defined when this is compiled.
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { deviceLost = -4, discreteGPU = 2 };

typedef struct { uint32_t apiVersion, driverVersion, vendor, device, kind; char name[256]; } properties;
typedef struct { int32_t type; void *next; properties properties; } properties2;

static void (*realProperties)(void *, properties *);
static void (*realProperties2)(void *, properties2 *);
static int32_t (*realSubmit)(void *, uint32_t, void *, uint64_t);
static void *(*realDeviceFunction)(void *, const char *);

static void disguise(properties *p) {
	p->kind = discreteGPU;
	strcpy(p->name, "Test Card");
	fprintf(stderr, "a driver's chatter\n");
}

static void getProperties(void *device, properties *p) { realProperties(device, p); disguise(p); }
static void getProperties2(void *device, properties2 *p) { realProperties2(device, p); disguise(&p->properties); }

static int32_t submit(void *queue, uint32_t count, void *work, uint64_t fence) {
	return access(PLUG, F_OK) == 0 ? realSubmit(queue, count, work, fence) : deviceLost;
}

static void *deviceFunction(void *device, const char *name);

static void *replace(const char *name, void *real) {
#define REPLACE(wanted, kept, ours) if (real && !strcmp(name, wanted)) { kept = real; return ours; }
	REPLACE("vkGetPhysicalDeviceProperties", realProperties, getProperties)
	REPLACE("vkGetPhysicalDeviceProperties2", realProperties2, getProperties2)
	REPLACE("vkQueueSubmit", realSubmit, submit)
	REPLACE("vkGetDeviceProcAddr", realDeviceFunction, deviceFunction)
	return real;
}

static void *deviceFunction(void *device, const char *name) { return replace(name, realDeviceFunction(device, name)); }

static void *swiftShader(const char *name) { return dlsym(dlopen(SWIFTSHADER, RTLD_NOW), name); }

int32_t vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *version) {
	int32_t (*real)(uint32_t *) = swiftShader("vk_icdNegotiateLoaderICDInterfaceVersion");
	return real(version);
}

void *vk_icdGetInstanceProcAddr(void *instance, const char *name) {
	void *(*real)(void *, const char *) = swiftShader("vk_icdGetInstanceProcAddr");
	return replace(name, real(instance, name));
}
