// Package holdout splits rows for validation so that no held-out row has a twin, or a neighbour on
// its track, among the training rows. Such a row would reward a model for learning by heart.
//
// Twins are equal rows, and sets of under 20 rows that are much nearer to one another than to the rest. Larger sets
// count if they are under 1/5,000 of the data's spread. In any order of rows, tracks are ten or more tight sets that
// are long or lumpy; round ones are clusters of independent draws. In the file's order, tracks are rows that follow on
// from one another, even where they cross, and one long track is cut into a hundred stretches. Places listed by
// district are told apart by their uneven steps, which turn back.
//
// Where groups are few, up to eight of them or a fifth are held out, and validation is only as sure as so few draws
// allow. A resolved shape is searched only for twins, since its curves are the shape.
package holdout
