// Package masked is a diffusion over the cells of a table's rows. Its noise hides cells, and its network
// predicts the law of each hidden cell from those that are left (Hoogeboom et al., "Autoregressive Diffusion
// Models"). So one network fills any gap, meets any condition, and gives exact probabilities.
//
// # Method
//
//  1. Two scales. Each number has a smooth scale, which is its logarithm where it is positive and that fits about as
//     well, and a score, on which its own distribution is logistic. A value that eight rows and a thousandth of them
//     share gets its own step in the score, which keeps spikes and cliffs. Rows that are listed many times count once.
//     An angle's circle is opened in its widest gap.
//  2. A Gaussian. A normal law over the smooth scales and the labels is fitted by expectation–maximisation, with less
//     weight on the farthest 2% of rows. It predicts any cells from the others in closed form, which carries relations
//     too thin for a small network.
//  3. The network sees the known cells and the Gaussian's predictions. For a number it gives eight logistic laws round
//     that prediction, four on each scale, and a rounded value has the chance of its whole cell. A gap is always hidden
//     and never scored. A small table gets a narrower network and blurred features, and stops after about 0.75 steps a
//     row.
//  4. Conditions. Two labels that no row has together, where chance would give eight such rows, are never drawn
//     together. A range is drawn first, from its truncated law. With several ranges, each sample is picked from 8 to 64
//     candidates by their chances, which is close to exact.
//  5. A body. Where some columns are a cloud or curved data, a model of those gets two thirds of the time and draws
//     them first. Under a condition on a label this network draws every column, and the point is then moved onto its
//     shape or space.
package masked
