package main

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"cmp"

	"github.com/tubular/tubular/diffusion/latent"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/geometry/space"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/pipeline"
)

// recipeFlags are the flags of train that shape its model.
type recipeFlags struct {
	cmd                                *cobra.Command
	kind, network, prior, pixels, from string
	flat                               pipeline.Flat
	curved                             pipeline.Riemannian
	latent                             pipeline.Latent
	shape                              *shapeChoice
	types                              []string
	// isFolder says that the input is image files.
	isFolder bool
	// labels names a file of classes.
	labels string
	imageFiles
	frame []models.FrameColumn
}

// A kind is a value of --kind: the flags that it obeys, of those that not all do, and its recipe, which for
// a table depends on its columns.
type kind struct {
	flags  string
	recipe func(f *recipeFlags, name string) (pipeline.Recipe, error)
}

const latentFlags = "network manifold objective components prior prior-steps pixels from likelihood ambient labels label-names"

var kinds = map[string]kind{
	"ddpm":  {"network raw", (*recipeFlags).flatRecipe},
	"rdm":   {"manifold objective components angles plot", (*recipeFlags).curvedRecipe},
	"table": {"manifold objective components angles", nil},
	"vae":   {latentFlags + " variance", (*recipeFlags).latentRecipe},
	"svae":  {latentFlags + " variance radius", (*recipeFlags).latentRecipe},
	"mvae":  {latentFlags + " variance curvature", (*recipeFlags).latentRecipe},
	"ae":    {latentFlags, (*recipeFlags).latentRecipe},
}

func (k kind) obeys(flag string) bool { return slices.Contains(strings.Fields(k.flags), flag) }

func kindNames() []string { return slices.Sorted(maps.Keys(kinds)) }

func (f *recipeFlags) add(cmd *cobra.Command) {
	f.cmd, f.shape = cmd, shapeFlags(cmd)
	f.addFrameFlag()
	flags := cmd.Flags()
	flags.StringVar(&f.kind, "kind", "", "the kind of model: "+strings.Join(kindNames(), ", ")+" (default: ddpm for a point cloud, rdm with --manifold or --angles, "+
		"table for unlike columns, labels, dates or gaps; vae for photographs, svae for other images, or mvae on other spaces than a sphere)")
	flags.StringArrayVar(&f.types, "type", nil, "correct what a column is taken for: NAME=number, label, date, dmy, mdy, ymd or skip; repeat it for several")
	flags.StringVar(&f.network, "network", "mlp", "the network of a ddpm model: mlp, or unet for the paper's 1-D U-Net and its recipe; of an autoencoder: mlp, cnn, or grid, which photographs get by default")
	flags.BoolVar(&f.flat.Raw, "raw", false, "train a ddpm model in the data's own units, neither centred nor scaled")
	flags.StringVar(&f.curved.Manifold, "manifold", "", "the space of an rdm model or of an autoencoder's latents, such as s2, t7, so3 or e2,h2:-0.25,s2")
	flags.StringVar((*string)(&f.curved.Angles), "angles", "", "how an rdm model's file writes angles: latlon, degrees or radians (default: the space's own coordinates)")
	flags.StringVar((*string)(&f.curved.Objective), "objective", "regression", "the loss of an rdm model: regression, or elbo for the paper's CT-ELBO with its divergence")
	flags.IntVar(&f.curved.Components, "components", 0, "the most components in an rdm model's mixture (default: validation picks, up to 384)")
	flags.StringVar(&f.prior, "prior", "", "the diffusion on an autoencoder's latents: ddpm, rdm, none, or with --from and --labels, keep (default: ddpm for vae and svae, else rdm)")
	flags.StringVar((*string)(&f.latent.Curvature), "curvature", "fixed", "the curvatures of an mvae: fixed, learned, or universal, which starts flat and learns their signs too")
	flags.StringVar(&f.latent.Radius, "radius", "unit", "the radius of an svae's sphere: unit, or sqrt for the root of its dimension")
	flags.StringVar((*string)(&f.latent.Likelihood), "likelihood", "", "bernoulli or squared (default: bernoulli for grey images, else squared)")
	flags.Float64Var(&f.latent.Variance, "variance", 0, "the variance of the squared-error likelihood, in the data's units (default: learned)")
	flags.StringVar(&f.pixels, "pixels", "", "the images' height and width, such as 28x28 or 32x32x3: files are resized to it, and rows of numbers read as such images")
	flags.StringVar(&f.labels, "labels", "", "a file with each image's class, for sample --given label=…; none for no classes (default: the subfolders)")
	flags.StringSliceVar(&f.latent.LabelNames, "label-names", nil, "another word for each label, in the labels' order, such as cat,dog for 0 and 1")
	flags.StringVar(&f.from, "from", "", "keep this model's encoder and decoder, and train only a new prior")
}

// prepare reads the flags that say how to read the data.
func (f *recipeFlags) prepare() (err error) {
	if f.pixels != "" {
		if f.latent.Pixels, err = schema.ParseSize(f.pixels); err != nil {
			return fmt.Errorf("--pixels: %w", err)
		}
	}
	if f.from == "" {
		return nil
	}
	for _, flag := range strings.Fields("manifold network curvature radius likelihood variance pixels shape") {
		if f.cmd.Flags().Changed(flag) {
			return fmt.Errorf("--from keeps a model's autoencoder, which --%s would change; leave one out", flag)
		}
	}
	source, err := models.Open(f.from)
	if err != nil {
		return err
	}
	if image := source.Schema().Image; image != nil {
		f.latent.Pixels = *image
	}
	f.latent.From, err = models.AsCoder(source)
	return err
}

// chooseKind settles the kind of model, and refuses the flags that it would not obey. table may be nil.
func (f *recipeFlags) chooseKind(table *pointfile.Table) (string, error) {
	given, name := f.cmd.Flags().Changed, strings.ToLower(f.kind)
	if !given("kind") {
		name = f.impliedKind(table)
	}
	chosen, known := kinds[name]
	switch {
	case !known:
		return "", fmt.Errorf("there is no kind %q; use one of %s", name, strings.Join(kindNames(), ", "))
	case f.isFolder && !chosen.obeys("pixels"):
		return "", fmt.Errorf("the input is a folder or an image, and the kind %s learns a file of points; for images, leave out --kind", name)
	}
	for _, other := range []string{"ddpm", "rdm", "vae", "svae", "mvae"} {
		for _, flag := range strings.Fields(kinds[other].flags) {
			if given(flag) && !chosen.obeys(flag) && (flag != "ambient" || !given("shape")) {
				return "", fmt.Errorf("--%s does not apply to the kind %s; leave it out, or use --kind %s", flag, name, other)
			}
		}
	}
	return name, nil
}

// impliedKind is the kind that the input and the other flags call for.
func (f *recipeFlags) impliedKind(table *pointfile.Table) string {
	asRows := f.flat.Raw || f.curved.Angles != "" || strings.EqualFold(f.network, "unet")
	images := f.pixels != "" || f.isFolder || table != nil && !asRows && schema.HoldsImages(table)
	switch {
	case f.latent.From != nil:
		return f.latent.From.Info().Kind
	case images && strings.EqualFold(f.network, models.GridCoder):
		return "vae"
	case images && f.curved.Manifold != "" && !isOneSphere(f.curved.Manifold):
		return "mvae"
	case images:
		return "svae"
	case f.curved.Manifold != "" || f.curved.Angles != "":
		return "rdm"
	}
	return "ddpm"
}

func isOneSphere(manifold string) bool {
	s, err := space.Parse(manifold)
	return err == nil && (latent.Latent{Space: s, Family: latent.VonMisesFisher}).Check() == nil
}

var latitudeName, longitudeName = regexp.MustCompile(`(?i)^lat(itude)?$`), regexp.MustCompile(`(?i)^(lon|lng|long|longitude)$`)

func namesPlace(names []string) bool {
	return len(names) == 2 && slices.ContainsFunc(names, latitudeName.MatchString) && slices.ContainsFunc(names, longitudeName.MatchString)
}

// hint speaks up where places or arrays are about to be learned as flat points, by default.
func (f *recipeFlags) hint(table *pointfile.Table) {
	if namesPlace(table.Columns) {
		notify(f.cmd, "the file seems to hold places; for a model on the globe, which has a density and a likelihood, add --angles latlon")
	}
	if len(table.Shape) > 1 {
		notify(f.cmd, "learning each array of shape %v as a row of numbers; if they are images, give pixels from 0 to 1 or 255, and add --kind svae", table.Shape)
	}
}

func (f *recipeFlags) flatRecipe(string) (pipeline.Recipe, error) {
	f.flat.Network = f.network
	return f.flat, nil
}

func (f *recipeFlags) curvedRecipe(string) (pipeline.Recipe, error) { return f.curved, nil }

func (f *recipeFlags) latentRecipe(preset string) (pipeline.Recipe, error) {
	recipe, given := f.latent, f.cmd.Flags().Changed
	recipe.Preset, recipe.Manifold, recipe.Network = preset, f.curved.Manifold, f.network
	priors := map[string]pipeline.Recipe{"": pipeline.UsualPrior(preset), "ddpm": pipeline.Flat{}, "rdm": f.curved, "none": nil, "keep": nil}
	prior, known := priors[strings.ToLower(f.prior)]
	_, isFlat := prior.(pipeline.Flat)
	_, isCurved := prior.(pipeline.Riemannian)
	if isCurved {
		prior = f.curved
	}
	recipe.Prior, recipe.NoPrior, recipe.KeepPrior = prior, strings.EqualFold(f.prior, "none"), strings.EqualFold(f.prior, "keep")
	ownAmbient := given("ambient") && !given("shape")
	if ownAmbient {
		// The recipe's 0 is its default, and the flag's is too few.
		recipe.Ambient = cmp.Or(f.shape.ambient, -1)
	}
	switch {
	case !known:
		return nil, fmt.Errorf("there is no prior %q; use one of ddpm, rdm, none, keep", f.prior)
	case recipe.From != nil && recipe.From.Info().Kind != preset:
		return nil, fmt.Errorf("%s is of kind %s; use --kind %[2]s", f.from, recipe.From.Info().Kind)
	case recipe.NoPrior && (given("from") || given("prior-steps") && f.labels == "" && f.folders == nil):
		return nil, errors.New("--from and --prior-steps need a prior to train; use --prior ddpm or rdm")
	case !isCurved && (given("objective") || given("components")):
		return nil, errors.New("--objective and --components apply to --prior rdm; leave them out, or add that")
	case !isFlat && ownAmbient:
		return nil, errors.New("--ambient applies to --prior ddpm; leave it out, or add that")
	case given("variance") && recipe.Variance == 0:
		return nil, errors.New("--variance must be positive, and goes with --likelihood squared")
	}
	return recipe, nil
}
