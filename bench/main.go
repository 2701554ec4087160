// Command bench measures Tubular beside its peers, in one run, and prints Markdown tables.
// Run it through ./build.sh bench [NAME [ARGS]], which builds the program and installs the peers.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
)

// A benchmark prints its tables on standard output. args are the words after its name.
type benchmark struct {
	name, about string
	run         func(ctx context.Context, args []string) error
}

func benchmarks() []benchmark {
	return []benchmark{
		{"overview", "every feature through every interface; the arguments may name features", benchOverview},
		{"distance", "exact Wasserstein distances, beside POT and SciPy; the arguments may be sizes", benchDistance},
		{"distance-geodesic", "the same on curved spaces, beside POT; the argument may be a size", benchGeodesicDistance},
		{"rotations", "test NLL beside that of known laws of rotations; arguments name laws", benchRotations},
		{"radius", "the radius of a cloud, beside NumPy and SciPy; the arguments may be sizes", benchRadius},
		{"radius-accuracy", "errors and intervals on shapes of known radius; the argument may be a number of seeds", benchRadiusAccuracy},
		{"radius-scans", "the processor time of scans of dense lines, beside random clouds", benchRadiusScans},
		{"radius-scales", "smoothed radii of rippled, noisy and creased shapes", benchRadiusScales},
		{"radius-awkward", "intervals and verdicts on random untidy clouds; the arguments may be a count and a first seed", benchRadiusAwkward},
		{"dimension", "intrinsic dimension, beside scikit-dimension and DADApy; slow at first, and arguments name parts", benchDimension},
		{"site", "the first radius and the phase curves, as a user of the page waits for them; the arguments may be sizes", benchSite},
		{"wasm", "the radius in the browser, beside one native thread", benchWASM},
		{"implicit", "radii of equations, global fits and AEIR, beside closed forms and the paper", benchImplicit},
		{"sampler", "the tube sampler against diffusers; arguments name data sets", benchSampler},
		{"sampler-ablation", "what each part of the tube sampler gains", benchAblation},
		{"jacobian", "the tube and the ridges as predictors of the latest safe start; arguments name model folders", benchJacobian},
		{"jacobian-dimension", "the dimension that exact and trained denoisers show, by three estimators; arguments name model folders", benchJacobianDimension},
		{"import", "imported networks beside the solvers of diffusers; slow at first, and arguments name parts", benchImport},
		{"train-soak", "the memory of every kind and network through a run; -minutes sets its budget", benchTrainingSoak},
		{"train", "a training step, and the time to PyTorch's two-minute loss; slow at first, and arguments name torus, sphere or vae", benchTrain},
		{"gpu", "checks and times of training, sampling and serving on the GPU, beside the CPU and PyTorch", benchGPU},
		{"load", "the server under load, beside FastAPI and uvicorn", benchLoad},
		{"soak", "ten minutes of overload, with disconnects and malformed requests; -minutes sets the time", benchSoak},
		{"tables", "samples and imputation on real tables, beside six peers; slow at first, and arguments name tables", benchTables},
		{"curved", "test NLL on curved data, beside kernel densities and flow matching; slow, and arguments name data sets", benchCurved},
		{"curved-sampling", "the few-step ODE against the 1000-step SDE, on earthquakes", benchCurvedSampling},
		{"curved-mixtures", "test NLL beside the entropy of known mixtures; arguments name manifolds", benchCurvedMixtures},
		{"embed", "embeddings of graphs, beside manify and PyTorch; slow at first, and the argument may be short, planted or large", benchEmbed},
		{"images", "MNIST likelihoods, diffusion priors and latent densities, beside published figures; slow at first", benchImages},
		{"images-classes", "the Fréchet distance of the ready-trained models, and their samples of each class", benchClasses},
		{"photographs", "reconstructions and sharpness of the default model of colour patches; arguments name albums", benchPhotographs},
		{"images-grids", "both papers' tables of autoencoders at a short budget; slow at first, and -h lists the budget", benchImageGrids},
		{"images-signs", "the curvature that a latent space learns from a sphere and from a tree", benchSigns},
		{"images-cnn", "a CNN's training step against PyTorch; the argument may be cuda", benchCNN},
		{"papers", "the paper's synthetic experiments, trained and exact; slow at first, and -h lists its budget", benchPapers},
	}
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := runNamed(ctx, os.Args[1:])
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// runNamed runs the benchmark that args names, or else the overview.
func runNamed(ctx context.Context, args []string) error {
	if len(args) == 0 {
		args = []string{"overview"}
	}
	known := ""
	for _, b := range benchmarks() {
		if b.name == args[0] {
			fmt.Printf("\n## %s: %s\n", b.name, b.about)
			return b.run(ctx, args[1:])
		}
		known += fmt.Sprintf("\n  %-16s %s", b.name, b.about)
	}
	return fmt.Errorf("there is no benchmark %q; choose from:%s", args[0], known)
}
