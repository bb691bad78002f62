package kernel

// wholeLines returns how many leading elements of x the assembly routines cover.
func wholeLines[T Float](x, y []T) int {
	need(y, len(x))
	return len(x) &^ (Lanes[T]() - 1)
}

// Dot returns x·y over the length of x.
func (s *Set[T]) Dot(x, y []T) T {
	n := wholeLines(x, y)
	return s.dot(x[:n], y) + dotGo(x[n:], y[n:])
}

// Axpy adds alpha·x to y over the length of x.
func (s *Set[T]) Axpy(alpha T, x, y []T) {
	n := wholeLines(x, y)
	s.axpy(alpha, x[:n], y)
	axpyGo(alpha, x[n:], y[n:])
}

// Rotate replaces x and y by cos·x + sin·y and cos·y − sin·x.
func (s *Set[T]) Rotate(x, y []T, cos, sin T) {
	n := wholeLines(x, y)
	s.rotate(x[:n], y, cos, sin)
	rotateGo(x[n:], y[n:], cos, sin)
}

func dotGo[T Float](x, y []T) T {
	var s0, s1, s2, s3 T
	for ; len(x) >= 4; x, y = x[4:], y[4:] {
		s0, s1, s2, s3 = s0+x[0]*y[0], s1+x[1]*y[1], s2+x[2]*y[2], s3+x[3]*y[3]
	}
	for i, v := range x {
		s0 += v * y[i]
	}
	return (s0 + s1) + (s2 + s3)
}

func axpyGo[T Float](alpha T, x, y []T) {
	y = y[:len(x)]
	for i, v := range x {
		y[i] += alpha * v
	}
}

func rotateGo[T Float](x, y []T, c, s T) {
	y = y[:len(x)]
	for i := range x {
		x[i], y[i] = c*x[i]+s*y[i], c*y[i]-s*x[i]
	}
}
