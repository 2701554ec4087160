package main

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/sys/cpu"

	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/trainer"
)

type diagnosis struct {
	// Backend is the device that training would choose.
	Backend     string          `json:"backend"`
	SIMD        bool            `json:"simd"`
	ONNXRuntime *models.Runtime `json:"onnxruntime"`
	// Provider is the device that sampling and serving would choose.
	Provider string    `json:"provider,omitempty"`
	Findings []finding `json:"findings"`
}

type finding struct {
	Part  string `json:"part"`
	State string `json:"state"`
	Cure  string `json:"cure,omitempty"`
}

func doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Show what this machine offers for training and sampling, and the cure for what it lacks",
		Args:  argumentCount(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			var d diagnosis
			if err := d.examineTraining(); err != nil {
				return err
			}
			d.examineSIMD()
			d.examineRuntime()
			if err := report(cmd, d, d.print); err != nil {
				return err
			}
			if d.ONNXRuntime == nil {
				return errors.New("training and sampling need ONNX Runtime; run ./build.sh, or set " + models.LibraryVariable)
			}
			return nil
		},
	}
}

func (d *diagnosis) note(part, state, cure string) {
	d.Findings = append(d.Findings, finding{part, strings.Join(strings.Fields(state), " "), cure})
}

func (d *diagnosis) examineTraining() error {
	device, err := trainer.OpenDevice("auto")
	if err != nil {
		return err
	}
	defer device.Close()
	d.Backend = device.Name
	d.note("backend", fmt.Sprintf("%s (GoMLX: %s)", device.Name, device.Backend.Description()), "")
	if device.WhyNotCUDA != nil {
		d.note("CUDA training", "not usable: "+device.WhyNotCUDA.Error(),
			"with an NVIDIA GPU, install its driver and cuBLAS; GOMLX_CUDA_LIB_DIR names their folder")
	}
	return nil
}

func (d *diagnosis) examineSIMD() {
	build, _ := debug.ReadBuildInfo()
	compiled := build != nil && slices.ContainsFunc(build.Settings, func(setting debug.BuildSetting) bool {
		return setting.Key == "GOEXPERIMENT" && slices.Contains(strings.Split(setting.Value, ","), "simd")
	})
	instructions := ""
	switch {
	case cpu.X86.HasAVX512:
		instructions = "AVX-512"
	case cpu.X86.HasAVX2:
		instructions = "AVX2"
	case runtime.GOARCH == "arm64":
		instructions = "NEON"
	}
	d.SIMD = compiled && instructions != ""
	switch {
	case !compiled:
		d.note("SIMD", "off, which makes training on the CPU many times slower", "build with ./build.sh, which sets GOEXPERIMENT=simd")
	case !d.SIMD:
		d.note("SIMD", "off: the processor has neither AVX2 nor NEON", "train on a newer processor or a GPU")
	default:
		d.note("SIMD", fmt.Sprintf("on (%s, %d cores)", instructions, runtime.GOMAXPROCS(0)), "")
	}
}

func (d *diagnosis) examineRuntime() {
	library, err := models.LoadRuntime()
	if err != nil {
		state, cure, _ := strings.Cut(err.Error(), "); ")
		d.note("ONNX Runtime", state+")", cure)
		return
	}
	d.note("ONNX Runtime", library.Version+" at "+library.Path, "")
	// With the library loaded, "auto" cannot fail.
	device, _ := models.OpenDevice("auto")
	d.ONNXRuntime, d.Provider = &library, device.Name
	d.note("provider", device.Name, "")
	if device.WhyNotCUDA != nil {
		state, cure, _ := strings.CutLast(device.WhyNotCUDA.Error(), "; ")
		d.note("CUDA sampling", "not usable: "+state, cure)
	}
}

func (d diagnosis) print(w io.Writer) {
	for _, found := range d.Findings {
		fmt.Fprintf(w, "%s\t%s\n", found.Part, found.State)
		if found.Cure != "" {
			fmt.Fprintf(w, "\tcure: %s\n", found.Cure)
		}
	}
}
