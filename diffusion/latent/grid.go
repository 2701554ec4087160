package latent

import "github.com/tubular/tubular/geometry/schema"

const (
	// mostCells keeps a convolution over the grid cheap, and lets three of them see nearly all of it.
	mostCells = 64
	// leastCellSide is the side of the smallest cell, in pixels.
	leastCellSide = 4
)

// A Grid lays a flat latent space over an image. Each square cell of pixels has the same number of latents,
// and a code lists them cell after cell, line after line.
type Grid struct {
	Rows    int `json:"rows"`
	Columns int `json:"columns"`
	// Side is that of a cell, in pixels. The last cells may reach past the image's edge.
	Side int `json:"side"`
}

// GridOver has the smallest cells of which an image needs no more than mostCells.
func GridOver(size schema.Image) Grid {
	for side := leastCellSide; ; side++ {
		grid := CellsOf(size, side)
		if grid.Cells() <= mostCells {
			return grid
		}
	}
}

// CellsOf covers an image with cells of the given side.
func CellsOf(size schema.Image, side int) Grid {
	return Grid{Rows: (size.Height + side - 1) / side, Columns: (size.Width + side - 1) / side, Side: side}
}

// Cells counts the cells.
func (g Grid) Cells() int { return g.Rows * g.Columns }

// UsualDepth is the default number of latents in a cell: four for its brightness, slopes and a bend,
// two more for its colour, and two more if it is large.
func (g Grid) UsualDepth(channels int) int {
	depth := 4
	if channels > 1 {
		depth += 2
	}
	if g.Side > leastCellSide+1 {
		depth += 2
	}
	return depth
}
