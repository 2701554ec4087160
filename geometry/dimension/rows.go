package dimension

import (
	"context"
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"

	"github.com/tubular/tubular/geometry/cloud"
)

// Rows are points that need not be in memory, as those of a pointfile.Array are not.
type Rows interface {
	Size() (rows, columns int)
	// ReadRows fills dst with whole rows, starting at the given one. It is safe for concurrent use.
	ReadRows(dst []float64, first int) error
}

// InMemory gives a cloud's points as Rows.
func InMemory(points cloud.Cloud) Rows { return memoryRows(points) }

type memoryRows cloud.Cloud

func (m memoryRows) Size() (rows, columns int) { return cloud.Cloud(m).Len(), m.Dim }

func (m memoryRows) ReadRows(dst []float64, first int) error {
	copy(dst, m.Coords[first*m.Dim:])
	return nil
}

const (
	// A batch of rows has about batchValues numbers, and stays in the processor's cache.
	batchValues = 1 << 17
	// Rows whose lengths all lie within sphereTolerance of the first are on a sphere. Half precision rounds less.
	sphereTolerance = 2e-3
)

func batchRows(columns int) int { return max(32, batchValues/columns/32*32) }

// eachBatch reads all the rows in their order.
func eachBatch(ctx context.Context, rows Rows, visit func(first int, batch cloud.Cloud) error) error {
	n, columns := rows.Size()
	buffer := cloud.New(min(n, batchRows(columns)), columns)
	for first := 0; first < n && ctx.Err() == nil; first += buffer.Len() {
		batch := buffer.Head(n - first)
		if err := rows.ReadRows(batch.Coords, first); err != nil {
			return err
		}
		if err := visit(first, batch); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// A census numbers the distinct rows in a random order, so that the first few are a fair sample of any size.
// Everything else in the package calls such a row a point, and knows it by that number.
type census struct {
	rows Rows
	// rowOf holds the first row of each point, and pointOf the point of each row.
	rowOf, pointOf []int32
	// length is that of every row, or 0 if they differ.
	length float64
}

func takeCensus(ctx context.Context, rows Rows) (*census, error) {
	n, _ := rows.Size()
	c := &census{rows: rows, pointOf: make([]int32, n)}
	seen := make(map[uint64]int32, n)
	var firstRows []int32
	err := eachBatch(ctx, rows, func(first int, batch cloud.Cloud) error {
		for i := range batch.Len() {
			hash, length := fingerprint(batch.At(i))
			if math.IsNaN(length) {
				return fmt.Errorf("point %d: %w", first+i+1, ErrNotFinite)
			}
			if first+i == 0 {
				c.length = length
			}
			if !(math.Abs(length-c.length) <= sphereTolerance*c.length) {
				c.length = 0
			}
			if _, repeated := seen[hash]; !repeated {
				seen[hash] = int32(len(firstRows))
				firstRows = append(firstRows, int32(first+i))
			}
			c.pointOf[first+i] = seen[hash]
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	c.shuffle(firstRows)
	return c, nil
}

// shuffle numbers the points at random. pointOf holds places in firstRows until then.
func (c *census) shuffle(firstRows []int32) {
	order := rand.New(rand.NewPCG(1, 1)).Perm(len(firstRows))
	c.rowOf = make([]int32, len(order))
	for distinct, point := range order {
		c.rowOf[point] = firstRows[distinct]
	}
	for row, distinct := range c.pointOf {
		c.pointOf[row] = int32(order[distinct])
	}
}

// fingerprint hashes a row, and gives its length, which is NaN if a coordinate is not finite.
func fingerprint(row []float64) (hash uint64, length float64) {
	const goldenRatio = 0x9e3779b97f4a7c15
	for _, v := range row {
		// Adding 0 makes −0 and 0 alike.
		high, low := bits.Mul64(hash^math.Float64bits(v+0)^goldenRatio, goldenRatio)
		hash = high ^ low
		length += v*v + 0*v
	}
	return hash, math.Sqrt(length)
}

func (c *census) len() int { return len(c.rowOf) }

// head reads the first n points, or all if there are fewer.
func (c *census) head(n int) (cloud.Cloud, error) {
	_, columns := c.rows.Size()
	points := cloud.New(min(n, c.len()), columns)
	for i := range points.Len() {
		if err := c.rows.ReadRows(points.At(i), int(c.rowOf[i])); err != nil {
			return points, err
		}
	}
	return points, nil
}
