package kernel

// Postings are the cells of a column.
type Postings struct {
	Rows   []int32
	Values []float64
}

// AddPostings adds factor times each value of p to the sum of its row, where
// sums starts at row top. Meanwhile it fetches the start of next into the cache.
// It takes on trust that the rows are distinct and lie within sums.
func AddPostings(sums []float64, top int, p Postings, factor float64, next Postings) {
	need(p.Values, len(p.Rows))
	searcher.addPostings(sums, top, p.Rows, p.Values, factor, next.Rows, next.Values)
}

func addPostingsGo(sums []float64, top int, rows []int32, values []float64, factor float64, _ []int32, _ []float64) {
	for k, row := range rows {
		sums[int(row)-top] += factor * values[k]
	}
}
