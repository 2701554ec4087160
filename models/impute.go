package models

import (
	"context"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
)

// Filling fills a table's gaps with so many draws from a model or, where that is 0, with the best single values.
func Filling(ctx context.Context, m Conditional, draws int, seed uint64) pointfile.Filling {
	complete := func(rows cloud.Cloud, first int) (cloud.Cloud, error) {
		if draws == 0 {
			return m.Impute(ctx, rows)
		}
		return m.Complete(ctx, rows, 1, seed, first)
	}
	return pointfile.Filling{Forms: m.Schema().Forms(), Draws: draws, Complete: complete}
}
