// Package fidelity sets a model's samples beside real rows, in ways that do not depend on any column's unit:
// how well a classifier tells the two apart, and how many of them copy a training row.
//
// The detector is 50 gradient-boosted trees, fitted four times, each time on three quarters of both sides. Twins and
// tracks stay in one quarter, or it would know them by heart. Gaps are first filled with the model's own draws, so only
// real cells count against it. It sees up to 5,000 rows, and fewer of a table with over 40 columns.
//
// A copy is three times nearer to one training row than to any other, with numbers in standard deviations and unlike
// labels at least 1 apart. A share 3⁻ᵈ of fresh rows in d dimensions are such copies, and more where values repeat.
// Training does not search over two million cells.
package fidelity
