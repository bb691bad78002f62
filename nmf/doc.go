// Package nmf computes non-negative matrix factorizations,
//
//	A ≈ W·H,  W ≥ 0,  H ≥ 0,
//
// without ever forming the dense product. For an m × n matrix and rank k, W is
// m × k and H is k × n. The rows of H are the components, or topics, and the rows
// of W are the vectors of a [Model].
//
// [Frobenius] minimises the squared error, and suits weighted matrices and
// ratings. [KL] minimises the generalised Kullback–Leibler divergence, and suits
// counts. [PLSA] is the same fit as KL, read as a probability model.
//
// Arithmetic is in float32, with losses summed in float64.
package nmf
