package kernel

// TileRows is the height of a tile of the general product.
const TileRows = 6

type tileFunc[T Float] func(c []T, cRow int, a []T, aRow, aCol int, b []T, depth int, add bool)

// TileCols returns the width of the widest tile. Any multiple of [Lanes] up to it is a tile's width.
func (s *Set[T]) TileCols() int { return len(s.tiles) * Lanes[T]() }

// Tile sets c to a·b, or adds that to c, where c is TileRows × cols with rows
// cRow apart, a is TileRows × depth with element (i, k) at i·aRow + k·aCol, and
// b is depth × cols with no gaps. Depth must be positive.
func (s *Set[T]) Tile(c []T, cRow int, a []T, aRow, aCol int, b []T, depth, cols int, add bool) {
	need(c, (TileRows-1)*cRow+cols)
	need(a, (TileRows-1)*aRow+(depth-1)*aCol+1)
	need(b, depth*cols)
	s.tiles[cols/Lanes[T]()-1](c, cRow, a, aRow, aCol, b, depth, add)
}

// Inner adds qᵀ·w to the square block c, for blocks q and w of one length.
func (s *Set[T]) Inner(c, q, w []T) {
	lanes := Lanes[T]()
	need(c, lanes*lanes)
	need(q, len(w))
	s.inner(c, q, w, len(w)/lanes)
}

// Combine sets the block w to q·c, or adds that to w, for a square block c. The
// blocks w and q may be the same.
func (s *Set[T]) Combine(w, q, c []T, add bool) {
	lanes := Lanes[T]()
	need(c, lanes*lanes)
	need(q, len(w))
	rows := len(w) / lanes
	whole := rows &^ 7
	s.combine(w, q, c, whole, add)
	combineGo(w[whole*lanes:], q[whole*lanes:], c, rows-whole, add)
}

func tileGo[T Float](c []T, cRow int, a []T, aRow, aCol int, b []T, depth int, add bool) {
	for i := range TileRows {
		rowTimesBlock(c[i*cRow:], a[i*aRow:], aCol, b, depth, add)
	}
}

func innerGo[T Float](c, q, w []T, rows int) {
	const run = 64 // rows that stay in cache across the passes
	lanes := Lanes[T]()
	for lo := 0; lo < rows; lo += run {
		for i := range lanes {
			rowTimesBlock(c[i*lanes:], q[lo*lanes+i:], lanes, w[lo*lanes:], min(run, rows-lo), true)
		}
	}
}

func combineGo[T Float](w, q, c []T, rows int, add bool) {
	lanes := Lanes[T]()
	var row [16]T
	for i := range rows {
		copy(row[:lanes], q[i*lanes:])
		rowTimesBlock(w[i*lanes:], row[:], 1, c, lanes, add)
	}
}

// rowTimesBlock sets one line of dst to Σ a[k·step]·b[k], or adds that to it.
func rowTimesBlock[T Float](dst, a []T, step int, b []T, depth int, add bool) {
	lanes := Lanes[T]()
	for lane := 0; lane < lanes; lane += 8 {
		var s0, s1, s2, s3, s4, s5, s6, s7 T
		for k := range depth {
			v, r := a[k*step], (*[8]T)(b[k*lanes+lane:])
			s0, s1, s2, s3 = s0+v*r[0], s1+v*r[1], s2+v*r[2], s3+v*r[3]
			s4, s5, s6, s7 = s4+v*r[4], s5+v*r[5], s6+v*r[6], s7+v*r[7]
		}
		sums, out := [8]T{s0, s1, s2, s3, s4, s5, s6, s7}, (*[8]T)(dst[lane:])
		if add {
			addScaled(out, 1, &sums)
		} else {
			*out = sums
		}
	}
}
