package kernel

// CopyLines copies one line from each of a number of rows, which lie srcRow
// elements apart, to rows that lie dstRow apart.
func (s *Set[T]) CopyLines(dst []T, dstRow int, src []T, srcRow, rows int) {
	if rows > 0 {
		need(dst, (rows-1)*dstRow+Lanes[T]())
		need(src, (rows-1)*srcRow+Lanes[T]())
		s.copyLines(dst, dstRow, src, srcRow, rows)
	}
}

// Scale sets dst to factor·src, multiplying in float64.
func Scale[D, S Float](dst []D, src []S, factor float64) {
	need(dst, len(src))
	done := 0
	for _, convert := range [...]any{best.narrow, best.widen} {
		if convert, ok := convert.(func([]D, []S, float64)); ok {
			done = len(src) &^ 15
			convert(dst, src[:done], factor)
		}
	}
	scaleGo(dst[done:], src[done:], factor)
}

func copyLinesGo[T Float](dst []T, dstRow int, src []T, srcRow, rows int) {
	for i := range rows {
		copy(dst[i*dstRow:], src[i*srcRow:][:Lanes[T]()])
	}
}

func scaleGo[D, S Float](dst []D, src []S, factor float64) {
	dst = dst[:len(src)]
	for i, v := range src {
		dst[i] = D(float64(v) * factor)
	}
}
