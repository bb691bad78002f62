package kernel

// StripCols is the width of a strip: a row-major float64 matrix narrow enough
// that one row fits the registers and a few thousand fit the cache.
const StripCols = 32

// SymmetricStep subtracts v·wᵀ + w·vᵀ from the leading n × n part of the
// symmetric matrix a, and then adds a·x to y, all in one pass.
//
// It uses the lower triangle of a and the whole of its 8 × 8 diagonal blocks.
// The matrix and the vectors must extend to n rounded up to a multiple of 8,
// where v, w and x are zero and y receives no meaningful values.
func SymmetricStep(a []float64, stride, n int, v, w, x, y []float64) {
	padded := (n + 7) &^ 7
	need(a, (padded-1)*stride+padded)
	for _, vector := range [...][]float64{v, w, x, y} {
		need(vector, padded)
	}
	best.symmetricStep(a, stride, n+n%2, v, w, x, y)
}

// RotateStrip rotates rows i and i+1 of a strip as [Set.Rotate] does, for
// i = 0, 1, … in turn. Rotations holds the cosine and the sine of each.
func RotateStrip(strip, rotations []float64) {
	need(strip, (len(rotations)/2+1)*StripCols)
	best.rotateStrip(strip, rotations)
}

// ReflectStrip subtracts x·(xᵀ·strip) from the first len(x) rows of a strip.
func ReflectStrip(strip, x []float64) {
	need(strip, len(x)*StripCols)
	best.reflectStrip(strip, x)
}

func symmetricStepGo(a []float64, stride, n int, v, w, x, y []float64) {
	for i := range n {
		diagonalBlock := i &^ 7
		row, dot := a[i*stride:][:diagonalBlock+8], 0.0
		vi, wi, xi := v[i], w[i], x[i]
		for j, cell := range row {
			cell -= vi*w[j] + wi*v[j]
			row[j] = cell
			dot += cell * x[j]
			if j < diagonalBlock {
				y[j] += cell * xi
			}
		}
		y[i] += dot
	}
}

func rotateStripGo(strip, rotations []float64) {
	for i := range len(rotations) / 2 {
		rotateGo(strip[i*StripCols:][:StripCols], strip[(i+1)*StripCols:], rotations[2*i], rotations[2*i+1])
	}
}

func reflectStripGo(strip, x []float64) {
	var sums [StripCols]float64
	for i, v := range x {
		axpyGo(v, strip[i*StripCols:][:StripCols], sums[:])
	}
	for i, v := range x {
		axpyGo(-v, sums[:], strip[i*StripCols:])
	}
}
