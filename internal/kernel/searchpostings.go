package kernel

// Postings are the cells of a column. The kernel takes on trust that Rows rise strictly.
type Postings struct {
	Rows   []int32
	Values []float64
}

// AddPostings adds factor times each value of p to the sum of its row, where
// sums starts at row top. Meanwhile it fetches the start of next into the cache.
func AddPostings(sums []float64, top int, p Postings, factor float64, next Postings) {
	if len(p.Rows) > 0 {
		need(p.Values, len(p.Rows))
		_ = sums[int(p.Rows[0])-top : int(p.Rows[len(p.Rows)-1])-top+1 : len(sums)]
		searcher.addPostings(sums, top, p.Rows, p.Values, factor, next.Rows, next.Values)
	}
}

func addPostingsGo(sums []float64, top int, rows []int32, values []float64, factor float64, _ []int32, _ []float64) {
	for k, row := range rows {
		sums[int(row)-top] += factor * values[k]
	}
}
