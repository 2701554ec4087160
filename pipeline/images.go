package pipeline

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/diffusion/latent"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/models"
)

const (
	// Images with a side under leastGridSide have too few cells for convolutions to pay.
	leastGridSide = 16
	// Figures on a plain ground fit a few latents up to this many pixels. Handwriting is four fifths ground and
	// clothes are half; photographs have under a tenth of their pixels at any one level.
	mostFigurePixels, leastGroundShare = 48 * 48, 0.25
	// Sets of fewer images than enoughImages are shifted at random. Their prior sees about enoughLatents.
	enoughImages, enoughLatents = 10_000, 30_000
	// mostCopies is about the number of shifts that there are.
	mostCopies = 64
	// No training step has a stream of this number.
	shiftStream = math.MinInt32 + 3
)

// ForImages completes a recipe whose Network is empty or grid. Photographs get a vae with a grid of latents, which
// the note says, and small grey figures on a plain ground keep the recipe's Preset. It may rescale the table's pixels.
func ForImages(table *pointfile.Table, recipe Latent) (_ Latent, note string, _ error) {
	if err := checkTable(table); err != nil {
		return recipe, "", err
	}
	size, err := schema.AsImages(table, recipe.Pixels)
	if err != nil {
		return recipe, "", fmt.Errorf("the data: %w", err)
	}
	isFigures := size.Channels == 1 && size.Size() <= mostFigurePixels && groundShare(table.Points) >= leastGroundShare
	if recipe.Network == "" && (isFigures || min(size.Height, size.Width) < leastGridSide) {
		return recipe, "", nil
	}
	grid := latent.GridOver(size)
	depth := grid.UsualDepth(size.Channels)
	recipe.Preset, recipe.Network = "vae", models.GridCoder
	if recipe.Manifold == "" {
		recipe.Manifold = fmt.Sprint("e", depth*grid.Cells())
		note = fmt.Sprintf("learning the images on a grid of %d×%d cells, with %d latents in each (--kind svae has one small sphere)",
			grid.Rows, grid.Columns, depth)
	}
	return recipe, note, nil
}

// groundShare is the share of all pixels that have the commonest of 32 levels of grey.
func groundShare(images cloud.Cloud) float64 {
	const levels = 32
	var counts [levels]int
	for _, grey := range images.Coords {
		counts[min(int(grey*levels), levels-1)]++
	}
	return float64(slices.Max(counts[:])) / float64(len(images.Coords))
}

// mostShift is how many pixels training moves an image by. Nothing is ever mirrored, so writing stays readable.
func mostShift(design latent.Autoencoder, images int) int {
	// A photograph is as good an eighth off centre. A figure is centred, and moves by a pixel in 28.
	const photographShare, figureShare = 8, 20
	switch size := design.Image; {
	case size == nil || images >= enoughImages:
		return 0
	case design.Grid != nil:
		return min(size.Height, size.Width) / photographShare
	default:
		return min(size.Height, size.Width) / figureShare
	}
}

// encode draws a latent for each row and, from a few images, for shifted copies of them too.
// The run's groups then gather the latents, with the copies of an image on one side.
func (r *run) encode(ctx context.Context, m models.Coder, data dataset) (dataset, error) {
	r.Progress("encoding", 0)
	design, n := m.Design(), data.Points.Len()
	points, err := models.DrawLatents(ctx, m, data.Points, r.seed())
	if err != nil {
		return dataset{}, err
	}
	// Twins are found among the rows, as their latents are drawn apart.
	if err := r.group(ctx, data, data.Points, true); err != nil {
		return dataset{}, err
	}
	most, random := mostShift(design, n), diffusion.Stream(r.seed(), shiftStream)
	for most > 0 && points.Len() < min(enoughLatents, mostCopies*n) {
		err := models.InBlocks(ctx, data.Points, func(_ int, block cloud.Cloud) error {
			moved := cloud.New(block.Len(), block.Dim)
			for i := range block.Len() {
				design.Image.Shift(moved.At(i), block.At(i), most, random)
			}
			more, err := models.DrawLatents(ctx, m, moved, random.Uint64())
			points.Coords = append(points.Coords, more.Coords...)
			return err
		})
		if err != nil {
			return dataset{}, err
		}
	}
	r.groups.Of = slices.Repeat(r.groups.Of, points.Len()/n)
	return dataset{Table: &pointfile.Table{Points: points}, grid: design.Grid}, nil
}
