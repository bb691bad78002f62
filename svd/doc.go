// Package svd computes truncated singular value decompositions,
//
//	A ≈ U·Σ·Vᵀ,
//
// of sparse matrices, dense matrices and matrix-free operators. For an m × n
// matrix and rank k, U is m × k and V is n × k, both with orthonormal columns,
// and Σ holds the k largest singular values. The vectors of a [Model] are the
// rows of U·Σᵖ.
package svd
