// Package schema knows what a model's columns are. It matches another file's columns to them, and
// maps rows to points of the data's space and back.
//
// # Types
//
// [Infer] gives each column a type.
//
//   - A number keeps a step that every value has. It is bounded if no value is negative, or none positive; if the
//     values come within 2% of the end of 0 to 1, 0 to 100 or −1 to 1; or if they pile up at an extreme. A spike is a
//     value in at least 2% of the rows that is over five times as common as its neighbours.
//   - A label has up to 200 texts, and most rows repeat one. A constant column is a label too. So are whole numbers
//     that occur five times each on average: up to 10 of them, none only once, or more under a name such as class or
//     with zeros in front. Spellings that differ in case, Unicode form or a final full stop count as the commonest,
//     though codes such as Aa and aa stay apart.
//   - A column is left out if it is empty, an index, an identifier or free text, or if it names over 50 unbroken runs
//     of rows beside points.
//
// Columns of numbers are a point cloud in a mesh, in an array of more than two axes, and above 256 columns. They are
// one if they have no names, or those of coordinates, unless a column of fractions that lies against 0 is a hundred
// times narrower than another. Under other names they are one if their spreads are within a factor of 4, their names
// give no unlike units, and none has a spike, a coarse step, or values within half a standard deviation of a bound.
package schema
