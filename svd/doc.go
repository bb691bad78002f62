// Package svd computes truncated singular value decompositions,
//
//	A ≈ U·Σ·Vᵀ,
//
// of sparse matrices, dense matrices and matrix-free operators. For an m × n
// matrix and rank k, U is m × k and V is n × k, both with orthonormal columns,
// and Σ holds the k largest singular values. The vectors of a [Model] are the
// rows of U·Σᵖ.
//
// [Exact] solves to a verified tolerance and is the one to start with.
// [Randomized] is faster and within about 1%. [PCA] centres the columns first.
// [Model.Update] and [Stream] take in new data without the old, and [Align] turns
// one space to match another.
package svd
