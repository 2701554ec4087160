package dimension

import (
	"context"
	"errors"
	"slices"
)

const (
	// It takes fewestInPart anchors to measure a part by itself.
	fewestInPart = 40
	// A few anchors' estimate is within a factor of localError of their part's. In many dimensions it is within
	// highError, since they may count the directions that curvature takes, which on a torus are as many again.
	localError, highError = 1.35, 2.2
)

// partsOf lists the anchors of each part that hangs together, given each anchor's nearest, itself first. Links must be
// mutual, since the nearest of a sparse part's points may lie in a dense one. A stray joins the part of its nearest.
func partsOf(nearest [][]int) (parts [][]int) {
	partOf, seen := slices.Repeat([]int{-1}, len(nearest)), make([]bool, len(nearest))
	for first := range nearest {
		if seen[first] {
			continue
		}
		seen[first] = true
		part := []int{first}
		for k := 0; k < len(part); k++ {
			for _, other := range nearest[part[k]] {
				if !seen[other] && slices.Contains(nearest[other], part[k]) {
					seen[other], part = true, append(part, other)
				}
			}
		}
		if len(part) < fewestInPart {
			continue
		}
		for _, anchor := range part {
			partOf[anchor] = len(parts)
		}
		parts = append(parts, part)
	}
	for anchor, others := range nearest {
		k := slices.IndexFunc(others, func(other int) bool { return partOf[other] >= 0 })
		if partOf[anchor] < 0 && k >= 0 {
			parts[partOf[others[k]]] = append(parts[partOf[others[k]]], anchor)
		}
	}
	return parts
}

// isRough reports a finding that a whole part's may overrule.
func (f finding) isRough() bool { return f.method == ByCalibration || f.dimension >= leastBlurred }

// settle gives anchors the exact dimension of their part, where their own rough one does not contradict it.
// anchorOf has each point's nearest anchor.
func (r *Result) settle(ctx context.Context, findings []finding, parts [][]int, anchorOf []int32) error {
	if len(parts) < 2 {
		for anchor := range findings {
			r.overrule(&findings[anchor])
		}
		return nil
	}
	for _, part := range parts {
		isInPart, anyRough := make([]bool, len(findings)), false
		for _, anchor := range part {
			isInPart[anchor], anyRough = true, anyRough || findings[anchor].isRough()
		}
		if !anyRough {
			continue
		}
		var rows []int
		for point, anchor := range anchorOf {
			if isInPart[anchor] && len(rows) < sampleRows {
				rows = append(rows, int(r.space.rowOf[point]))
			}
		}
		own, err := Measure(ctx, someRows{r.space.rows, rows}, Options{})
		if errors.Is(err, ErrTooFewPoints) {
			continue
		}
		if err != nil {
			return err
		}
		for _, anchor := range part {
			own.overrule(&findings[anchor])
		}
	}
	return nil
}

func (r *Result) overrule(local *finding) {
	if r.Method == ByCalibration || !local.isRough() {
		return
	}
	isEven, isCounted := r.Pieces == nil && r.Dimension >= leastBlurred, local.method != ByCalibration
	// A closed surface's normal can pass for a tangent, so a count of one less is as likely to be right.
	if isCounted && (!isEven || local.dimension == r.Dimension-1) {
		return
	}
	allowed := localError
	if isEven && (!isCounted || local.dimension > r.Dimension) {
		allowed = highError
	}
	if max(local.dimension/r.Dimension, r.Dimension/local.dimension) < allowed {
		local.dimension = r.Dimension
	}
}
