package onnx

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/gomlx/compute-onnx/support/protos"
	"google.golang.org/protobuf/proto"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/internal/testfiles"
	"github.com/tubular/tubular/internal/testgpu"
)

func TestMain(m *testing.M) {
	testfiles.UseBuiltRuntime()
	os.Exit(m.Run())
}

// released returns the networks of the ready models and of the folders of format 1, with all their outputs.
func released() map[string]network {
	ports := func(declared []*protos.ValueInfoProto) (ports []Port) {
		for _, port := range declared {
			ports = append(ports, Port{port.Name, int(port.Type.GetTensorType().Shape.Dim[1].GetDimValue())})
		}
		return ports
	}
	networks := map[string]network{}
	for _, path := range slices.Concat(must(filepath.Glob("../ready/*/*.onnx")), must(filepath.Glob("../testdata/format1/*/*.onnx"))) {
		contents := must(os.ReadFile(path))
		graph := must(parse(contents, Signature{})).Graph
		name := filepath.Base(filepath.Dir(path)) + "/" + filepath.Base(path)
		networks[name] = network{Signature: Signature{ports(graph.Input), ports(graph.Output)}, file: contents}
	}
	return networks
}

// answers runs rows from number first on, and returns each row's outputs together.
func answers(s *Session, first, rows int) []float64 {
	var inputs, outputs []cloud.Cloud
	streams := diffusion.Streams(1, first, rows)
	for _, port := range s.network.Inputs {
		input := cloud.New(rows, port.Width)
		for i := range input.Coords {
			input.Coords[i] = (0.05 + streams[i/port.Width].Float64()) / math.Sqrt(float64(port.Width))
		}
		inputs = append(inputs, input)
	}
	for _, port := range s.network.Outputs {
		outputs = append(outputs, cloud.New(rows, port.Width))
	}
	must(0, s.Run(outputs, inputs))
	var all []float64
	for i := range rows {
		for _, output := range outputs {
			all = append(all, output.At(i)...)
		}
	}
	return all
}

// difference is the largest: absolute, or relative for values above 1.
func difference(got, want []float64) (largest float64) {
	for i, v := range want {
		largest = max(largest, math.Abs(got[i]-v)/max(1, math.Abs(v)))
	}
	return largest
}

func TestRewritingKeepsEveryAnswerInAnyBatch(t *testing.T) {
	for name, n := range released() {
		asItIs, rewritten := must(CPU.start(n, CPU.pace(n))), must(CPU.NewSession(n.file, n.Signature))
		got := answers(rewritten, 0, 300)
		if miss := difference(got, answers(asItIs, 0, 300)); rewritten.network.widest == 0 || !(miss < 2e-5) {
			t.Errorf("%s: the widest tensor is %d, and the answers moved by %g", name, rewritten.network.widest, miss)
		}
		for _, rows := range []int{1, 17, 100} {
			if few := answers(rewritten, 0, rows); !slices.Equal(few, got[:len(few)]) {
				t.Errorf("%s: %d rows are not the first of 300", name, rows)
			}
		}
		asItIs.Close()
		rewritten.Close()
	}
}

func TestADivergenceTakesFewNodesWhateverTheWidth(t *testing.T) {
	n := released()["mnist/correction.onnx"]
	products := func(signature Signature) (count int) {
		for _, node := range must(parse(must(prepare(n.file, signature)).file, signature)).Graph.Node {
			if node.OpType == "MatMul" {
				count++
			}
		}
		return count
	}
	// The field has six products, and one pass back through it seven, for all 33 coordinates at once.
	if field, both := products(Signature{n.Inputs, n.Outputs[:1]}), products(n.Signature); field != 6 || both != 13 {
		t.Errorf("the field takes %d products, and %d with its divergence", field, both)
	}
}

// An edit changes one node of a real graph. The rewrite must neither panic nor write what it cannot read.
func FuzzSimplify(f *testing.F) {
	networks := released()
	seeds := []network{networks["rdm-sphere/correction.onnx"], networks["ddpm-unet/denoiser.onnx"]}
	random := diffusion.Stream(1, 0)
	for range 100 {
		f.Add(random.Uint32(), random.Uint32(), random.Uint32())
	}
	f.Fuzz(func(t *testing.T, edit, from, to uint32) {
		n := seeds[edit%2]
		file := must(parse(n.file, n.Signature))
		nodes := file.Graph.Node
		source, target := nodes[from%uint32(len(nodes))], nodes[to%uint32(len(nodes))]
		switch edit / 2 % 5 {
		case 0:
			target.OpType = source.OpType
		case 1:
			target.Attribute = source.Attribute
		case 2:
			target.Input = source.Input
		case 3:
			target.Input = target.Input[1:]
		case 4:
			target.Input[len(target.Input)-1] = source.Input[len(source.Input)-1]
		}
		before := proto.Clone(file)
		if Simplify(file, n.Signature) == 0 {
			if !proto.Equal(file, before) {
				t.Error("a graph that could not be followed was changed")
			}
		} else if Simplify(file, n.Signature) == 0 {
			t.Error("the rewritten graph cannot be followed")
		}
	})
}

// NeedWebGPU opens WebGPU on SwiftShader, or skips the test.
func NeedWebGPU(t *testing.T) {
	t.Setenv(testgpu.DriversVariable, testgpu.SwiftShader(t))
	must(OpenDevice("webgpu"))
}

func TestWebGPURunsEveryNetworkWholeAndAsTheCPUDoes(t *testing.T) {
	NeedWebGPU(t)
	var callers sync.WaitGroup
	for name, n := range released() {
		callers.Go(func() {
			cpu, gpu := must(CPU.NewSession(n.file, n.Signature)), must(WebGPU.NewSession(n.file, n.Signature))
			defer cpu.Close()
			defer gpu.Close()
			if err := WebGPU.CheckPlacement(gpu.network.file, n.Signature); err != nil {
				t.Errorf("%s: %v", name, err)
			}
			var calls sync.WaitGroup
			for first := range 2 {
				calls.Go(func() {
					if miss := difference(answers(gpu, 5*first, 5), answers(cpu, 5*first, 5)); !(miss < Agreement) {
						t.Errorf("%s differs by %g", name, miss)
					}
				})
			}
			calls.Wait()
		})
	}
	callers.Wait()
	if n := released()["earthquakes/correction.onnx"]; WebGPU.CheckPlacement(n.file, n.Signature) == nil {
		t.Error("the check missed a graph's work on 64-bit indices")
	}
}

func TestAPlanAsOneGraphGivesTheSamplesOfItsSteps(t *testing.T) {
	NeedWebGPU(t)
	levels := []float64{2, 0.7, 0.2}
	for name, plan := range map[string]diffusion.Plan{
		"doughnut/denoiser.onnx": diffusion.DDPM(levels), "ddpm-unet/denoiser.onnx": diffusion.DPMSolver(levels),
	} {
		n := released()[name]
		cpu, gpu := must(CPU.NewSession(n.file, n.Signature)), must(WebGPU.NewSession(n.file, n.Signature))
		dim := n.Inputs[0].Width
		sampler := diffusion.Sampler{Start: diffusion.StandardStart(dim), Plan: plan}
		want := must(sampler.Sample(t.Context(), denoiser{cpu}, 7, 0, 8))
		for _, first := range []int{0, 5} {
			streams, before := diffusion.Streams(7, first, 3), ReadStats()
			got, ran, err := gpu.RunPlan(t.Context(), plan, sampler.Start.Draw(streams, levels[0]), streams)
			if batches := ReadStats().Batches - before.Batches; !ran || err != nil || batches != 1 {
				t.Fatalf("%s: ran %t in %d batches: %v", name, ran, batches, err)
			}
			if miss := difference(got.Coords, want.Slice(first, first+3).Coords); !(miss < Agreement) {
				t.Errorf("%s: samples from number %d differ by %g", name, first, miss)
			}
		}
		whole := gpu.unrolled.session.network
		if err := WebGPU.CheckPlacement(whole.file, whole.Signature); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		_, ranAnother, _ := gpu.RunPlan(t.Context(), diffusion.DDIM(levels), want, nil)
		_, ranOnCPU, _ := cpu.RunPlan(t.Context(), plan, want, nil)
		if ranAnother || ranOnCPU {
			t.Errorf("%s: ran a second plan: %t; ran on the CPU: %t", name, ranAnother, ranOnCPU)
		}
		cpu.Close()
		gpu.Close()
	}
}

type denoiser struct{ *Session }

func (d denoiser) Dim() int { return d.network.Inputs[0].Width }

func (d denoiser) Denoise(dst, x cloud.Cloud, sigma float64) error {
	return d.Run([]cloud.Cloud{dst}, []cloud.Cloud{x, {Dim: 1, Coords: slices.Repeat([]float64{sigma}, x.Len())}})
}
