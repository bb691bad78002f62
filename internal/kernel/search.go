package kernel

// A searchSet is the kernels of the similarity search for one instruction set.
type searchSet struct {
	name          string
	fold          [terms]func(x, y []float64) float64
	wholePowerGap func(x, y []float64, scale float64, p int) float64
	powerGap      func(x, y []float64, scale, p float64) float64

	addPostings func(sums []float64, top int, rows []int32, values []float64, factor float64, nextRows []int32, nextValues []float64)

	screenOne, screenSix screenFunc
	queryLimit           int
}

var (
	// searchers lists what this processor can run, the fastest first.
	searchers = append(acceleratedSearch(), portableSearch())
	searcher  = searchers[0]
)

func portableSearch() *searchSet {
	s := &searchSet{
		name: "Go", wholePowerGap: wholePowerGapGo, powerGap: powerGapGo, addPostings: addPostingsGo,
		screenOne: screenGo, screenSix: screenGo, queryLimit: RowLimit,
	}
	for term := range terms {
		s.fold[term] = func(x, y []float64) float64 { return foldGo(term, x, y) }
	}
	return s
}
