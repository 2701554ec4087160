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

	"github.com/tubular/tubular/cmd/tubular/internal/devicecheck"
	"github.com/tubular/tubular/models/onnx"
	"github.com/tubular/tubular/trainer"
)

type diagnosis struct {
	// Backend is the device that training would choose.
	Backend     string        `json:"backend"`
	SIMD        bool          `json:"simd"`
	ONNXRuntime *onnx.Runtime `json:"onnxruntime"`
	// Provider is the device that sampling and serving would choose.
	Provider string `json:"provider,omitempty"`
	// Adapter is what WebGPU runs on, if it was looked for and found.
	Adapter  *onnx.Adapter        `json:"adapter,omitempty"`
	Findings []finding            `json:"findings"`
	Checks   []devicecheck.Result `json:"checks,omitempty"`
}

type finding struct {
	Part  string `json:"part"`
	State string `json:"state"`
	Cure  string `json:"cure,omitempty"`
}

func doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "doctor",
		Short:   "Show what this machine offers for training and sampling, and the cure for what it lacks",
		Example: "  tubular doctor\n  tubular doctor --check --device webgpu",
		Args:    argumentCount(0, 0),
	}
	check := cmd.Flags().Bool("check", false, "also train and run a small model of each kind, and compare the results with the CPU's")
	deviceFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return doctor(cmd, *check) }
	return cmd
}

func doctor(cmd *cobra.Command, check bool) error {
	name := cmd.Flag("device").Value.String()
	if strings.EqualFold(name, onnx.WebGPU.Name) {
		// Nothing trains on WebGPU.
		name = onnx.CPU.Name
	}
	training, err := trainer.OpenDevice(name)
	if err != nil {
		return err
	}
	defer training.Close()
	var d diagnosis
	d.examineTraining(training)
	d.examineSIMD()
	d.examineRuntime()
	if d.ONNXRuntime == nil {
		return d.conclude(cmd, errors.New("training and sampling need ONNX Runtime; run ./build.sh, or set "+onnx.LibraryVariable))
	}
	inference, err := openDevice(cmd)
	if err != nil {
		return err
	}
	d.examineProvider(inference)
	if check {
		progress := newProgress(cmd)
		d.Checks, err = devicecheck.Run(cmd.Context(), training.Name, inference.Best(), progress.update)
		progress.clear()
	}
	if err != nil {
		return d.conclude(cmd, err)
	}
	return d.conclude(cmd, d.disagreement())
}

// conclude prints what was found even where the command fails.
func (d diagnosis) conclude(cmd *cobra.Command, failure error) error {
	if err := report(cmd, d, d.print); err != nil {
		return err
	}
	return failure
}

func (d *diagnosis) note(part, state, cure string) {
	d.Findings = append(d.Findings, finding{part, strings.Join(strings.Fields(state), " "), cure})
}

func (d *diagnosis) examineTraining(device *trainer.Device) {
	d.Backend = device.Name
	d.note("backend", fmt.Sprintf("%s (GoMLX: %s)", device.Name, device.Backend.Description()), "")
	if device.WhyNotCUDA != nil {
		d.note("CUDA training", "not usable: "+device.WhyNotCUDA.Error(),
			"with an NVIDIA GPU, install its driver and cuBLAS; GOMLX_CUDA_LIB_DIR names their folder")
	}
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
	library, err := onnx.LoadRuntime()
	if err != nil {
		state, cure, _ := strings.Cut(err.Error(), "); ")
		d.note("ONNX Runtime", state+")", cure)
		return
	}
	d.note("ONNX Runtime", library.Version+" at "+library.Path, "")
	d.ONNXRuntime = &library
}

func (d *diagnosis) examineProvider(device onnx.Device) {
	best := device.Best()
	d.Provider = best.Name
	if device == onnx.Auto && best.IsGPU() {
		d.note("provider", best.Name+" (sampling and serving, for work on which it beats the CPU)", "")
	} else {
		d.note("provider", best.Name+" (sampling and serving)", "")
	}
	if device == onnx.Auto && best != onnx.CUDA {
		d.noteUnusable("CUDA sampling", onnx.CUDA.Usable())
	}
	if best != onnx.WebGPU && (device != onnx.Auto || best == onnx.CUDA) {
		return
	}
	if adapter, err := onnx.FindAdapter(); err == nil {
		d.Adapter = &adapter
	}
	switch {
	case best != onnx.WebGPU:
		d.noteUnusable("WebGPU sampling", whyNotWebGPU())
	case best.IsSoftware():
		d.note("WebGPU adapter", d.Adapter.Name+" (software, far slower than the CPU)", "")
	default:
		d.note("WebGPU adapter", d.Adapter.Name, "")
	}
}

func (d *diagnosis) noteUnusable(part string, why error) {
	state, cure, _ := strings.CutLast(why.Error(), "; ")
	d.note(part, "not usable: "+state, cure)
}

func (d diagnosis) print(w io.Writer) {
	for _, found := range d.Findings {
		fmt.Fprintf(w, "%s\t%s\n", found.Part, found.State)
		if found.Cure != "" {
			fmt.Fprintf(w, "\tcure: %s\n", found.Cure)
		}
	}
	if d.Checks != nil {
		d.printChecks(w)
	}
}

func (d diagnosis) printChecks(w io.Writer) {
	fmt.Fprintf(w, "\n%d steps of training, and %d rows through each exported file:\n",
		devicecheck.Steps, devicecheck.Rows(onnx.Device{Name: d.Provider}))
	fmt.Fprintln(w, "kind\twork\tdevice\tms\tCPU's ms\tdifference\tagrees")
	for _, c := range d.Checks {
		difference := "not finite"
		if c.Difference != nil {
			difference = fmt.Sprintf("%.2g", *c.Difference)
		}
		fmt.Fprintf(w, "%s\t%s\t%s\t%.1f\t%.1f\t%s\t%t\n",
			c.Kind, c.Work, c.Device, 1000*c.Seconds, 1000*c.CPUSeconds, difference, c.Agrees)
	}
	if d.Backend == onnx.CPU.Name || d.Provider == onnx.CPU.Name {
		fmt.Fprintln(w, "Rows whose device is the cpu compare it with itself: they did not check a GPU.")
	}
}

func (d diagnosis) disagreement() error {
	for _, c := range d.Checks {
		if !c.Agrees {
			return fmt.Errorf("%s of %s on %s disagrees with the CPU; use --device cpu on this machine", c.Work, c.Kind, c.Device)
		}
	}
	return nil
}
