package kernel

// Rows is a run of rows of a CSR matrix. Row i lies in Columns and Values from
// Offsets[i] to Offsets[i+1]. Offsets must not fall, and every column must be
// below Cols: those are the two things that kernels take on trust.
type Rows[T Float] struct {
	Cols    int
	Offsets []int
	Columns []int32
	Values  []T
}

// sparseFunc prefetches the line of the cell that lies ahead cells further on.
type sparseFunc[T Float] func(offsets []int, columns []int32, values, x, mid, sum []T, ahead int)

// lookAhead is enough cells to cover the latency of the last-level cache.
const lookAhead = 32

// Gather sets the block dst to A·x.
func (s *Set[T]) Gather(dst []T, a Rows[T], x []T) {
	need(x, a.Cols*Lanes[T]())
	a.run(s.gather, x, dst, nil)
}

// Scatter adds Aᵀ·x to the block sum.
func (s *Set[T]) Scatter(sum []T, a Rows[T], x []T) {
	need(sum, a.Cols*Lanes[T]())
	a.run(s.scatter, nil, x, sum)
}

// Gram sets the block mid to A·x and adds Aᵀ·mid to sum, in one pass over A.
func (s *Set[T]) Gram(sum, mid []T, a Rows[T], x []T) {
	need(x, a.Cols*Lanes[T]())
	need(sum, a.Cols*Lanes[T]())
	a.run(s.gram, x, mid, sum)
}

func (a Rows[T]) run(f sparseFunc[T], x, mid, sum []T) {
	rows, lanes := len(a.Offsets)-1, Lanes[T]()
	need(mid, rows*lanes)
	need(a.Columns, a.Offsets[rows])
	need(a.Values, a.Offsets[rows])
	// The last rows of the matrix have no cells ahead of them to read.
	early := rows
	for early > 0 && a.Offsets[early]+lookAhead > len(a.Columns) {
		early--
	}
	f(a.Offsets[:early+1], a.Columns, a.Values, x, mid, sum, lookAhead)
	if early < rows {
		f(a.Offsets[early:], a.Columns, a.Values, x, mid[early*lanes:], sum, 0)
	}
}

// The twins work on eight columns at a time, which the compiler can hold in registers.

func gatherGo[T Float](offsets []int, columns []int32, values, x, mid, _ []T, _ int) {
	lanes := Lanes[T]()
	for i := range len(offsets) - 1 {
		columns, values := columns[offsets[i]:offsets[i+1]], values[offsets[i]:offsets[i+1]]
		for lane := 0; lane < lanes; lane += 8 {
			var s0, s1, s2, s3, s4, s5, s6, s7 T
			for k, j := range columns {
				v, r := values[k], (*[8]T)(x[int(j)*lanes+lane:])
				s0, s1, s2, s3 = s0+v*r[0], s1+v*r[1], s2+v*r[2], s3+v*r[3]
				s4, s5, s6, s7 = s4+v*r[4], s5+v*r[5], s6+v*r[6], s7+v*r[7]
			}
			*(*[8]T)(mid[i*lanes+lane:]) = [8]T{s0, s1, s2, s3, s4, s5, s6, s7}
		}
	}
}

func scatterGo[T Float](offsets []int, columns []int32, values, _, mid, sum []T, _ int) {
	lanes := Lanes[T]()
	for i := range len(offsets) - 1 {
		for k := offsets[i]; k < offsets[i+1]; k++ {
			for lane := 0; lane < lanes; lane += 8 {
				addScaled((*[8]T)(sum[int(columns[k])*lanes+lane:]), values[k], (*[8]T)(mid[i*lanes+lane:]))
			}
		}
	}
}

func addScaled[T Float](y *[8]T, a T, x *[8]T) {
	y[0] += a * x[0]
	y[1] += a * x[1]
	y[2] += a * x[2]
	y[3] += a * x[3]
	y[4] += a * x[4]
	y[5] += a * x[5]
	y[6] += a * x[6]
	y[7] += a * x[7]
}

func gramGo[T Float](offsets []int, columns []int32, values, x, mid, sum []T, ahead int) {
	gatherGo(offsets, columns, values, x, mid, sum, ahead)
	scatterGo(offsets, columns, values, x, mid, sum, ahead)
}
