package krylov

// A schedule decides when to test for convergence. A test costs the cube of the
// size of the basis, which at high ranks is that of many steps, so the next one
// is put where convergence is expected. It looks at sizes and never at a clock,
// so that results can be reproduced.
type schedule struct {
	*solver
	lanes int
	steps int // to take before the next test

	done      int     // vectors multiplied in this run
	expected  int     // vectors that it will probably take
	lastDone  int     // at the previous test
	converged int     // at the previous test
	pace      float64 // vectors for each pair that converged lately
}

func newSchedule(s *solver, lanes int) *schedule {
	// The first test comes early enough to change method cheaply, and late enough
	// for a value that stands a little above a flat spectrum to have emerged.
	const firstTest = 64
	return &schedule{solver: s, lanes: lanes, steps: firstTest / lanes, expected: 7*s.Rank/2 + firstTest}
}

func (s *schedule) stepped() {
	s.done += s.lanes
	s.multiplied += s.lanes
	if s.Progress != nil {
		s.Progress(s.multiplied, s.multiplied+max(s.lanes, s.expected-s.done))
	}
}

// update plans the next test after one that failed.
func (s *schedule) update(size, converged, wanted int) {
	ahead, cost := s.done*2/5, s.testCost(size)
	if gained := converged - s.converged; gained > 0 {
		s.pace = float64(s.done-s.lastDone) / float64(gained)
	}
	if left := int(s.pace * float64(wanted-converged)); left > 0 {
		ahead, s.expected = min(ahead, left), s.done+left
	}
	ahead = max(min(ahead, 16*cost), cost/4, 2*wanted-s.done)
	s.steps = max(1, (ahead+s.lanes-1)/s.lanes)
	s.lastDone, s.converged = s.done, converged
}

// testCost returns the number of vectors that could be multiplied in the time of
// one test. The constants are measured nanoseconds; only their ratio matters.
func (s *schedule) testCost(size int) int {
	n := float64(size)
	test, step := 0.04*n*n*n+25*n*n, 0.16*float64(s.cols)*(n+600)
	if s.method == twoSided {
		test *= 8
	}
	return int(min(test/step*float64(s.lanes), n))
}
