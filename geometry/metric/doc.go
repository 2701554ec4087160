// Package metric gives the distances within data: along a graph, from a matrix, or through a cloud.
// Read finds which of them a file holds. A graph or a cloud gives one point's distances at a time,
// so memory follows the size of the input and not the number of pairs.
//
// A file is a list of edges if its name ends in .edges or .edgelist, if its columns are named like source and target,
// if its first two columns are words, or if its pairs of whole numbers are sparse and either connect all the nodes or
// number them without a gap. An embedding also takes any two columns of whole numbers for edges, unless the first is
// named x. The length is the one further column of numbers, or the one named length, weight, distance or cost, and must
// be above 0. Of several edges between two nodes the shortest counts, and loops are left out.
package metric
