package chart

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/graph"
	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/traverse"
	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/similarity"
	"github.com/semspace/semspace/weighting"
)

// Words say which rows of a vector space to put on a [Map], and how.
type Words struct {
	// Labels name the rows, as for [dsm.FindRow].
	Labels []string
	// Neighbors adds so many of each word's nearest rows, by cosine. The chosen
	// words are then bold.
	Neighbors int
	// Keep, if set, picks the rows that may be neighbours.
	Keep func(row int) bool
	// Layout reduces the words' unit vectors, and its first two dimensions are the
	// map: svd.PCA{Rank: 2}, say. The default makes distances on the map follow
	// (1 − cosine)², the short ones most closely.
	Layout dsm.Reducer
}

// Map lays the words out, and links each to the one on the map that is closest
// to it in v, which two dimensions cannot always show. Colours tell neighbourhoods
// apart if there are several, and else groups of linked words.
func (o Words) Map(ctx context.Context, v dsm.Vectors) (Map, error) {
	points, rows, err := o.choose(ctx, v)
	if err != nil {
		return Map{}, err
	}
	chosen, err := pickRows(ctx, v, rows)
	if err != nil {
		return Map{}, err
	}
	index, err := similarity.New(ctx, chosen, similarity.Cosine)
	if err != nil {
		return Map{}, err
	}
	cosines, err := index.Matrix(ctx, similarity.Rows(chosen))
	if err != nil {
		return Map{}, err
	}
	if o.Layout == nil {
		err = minimizeStress(ctx, points, cosines)
	} else {
		err = o.applyLayout(ctx, points, chosen)
	}
	m := Map{Points: points, Links: closestPairs(cosines)}
	if !slices.ContainsFunc(points, func(p Point) bool { return p.Group != 0 }) {
		m.groupByLinks()
	}
	return m, err
}

// groupByLinks gives points that are linked, however indirectly, one group. Groups are numbered as they first appear.
func (m Map) groupByLinks() {
	linked := simple.NewUndirectedGraph()
	for i := range m.Points {
		linked.AddNode(simple.Node(i))
	}
	for _, link := range m.Links {
		linked.SetEdge(simple.Edge{F: simple.Node(link[0]), T: simple.Node(link[1])})
	}
	group := 0
	walk := traverse.DepthFirst{Visit: func(n graph.Node) { m.Points[n.ID()].Group = group }}
	for i := range m.Points {
		if !walk.Visited(simple.Node(i)) {
			walk.Walk(linked, simple.Node(i), nil)
			group++
		}
	}
}

// choose returns the points, without their places, and the row of each.
func (o Words) choose(ctx context.Context, v dsm.Vectors) (points []Point, rows []int, err error) {
	if o.Neighbors < 0 {
		return nil, nil, fmt.Errorf("chart: cannot add %d neighbours", o.Neighbors)
	}
	if v == nil {
		return nil, nil, checkCount(0)
	}
	pointOf := map[int]int{}
	add := func(row int, p Point) {
		if _, ok := pointOf[row]; !ok {
			p.Label, pointOf[row] = v.RowLabels().Label(row), len(points)
			points, rows = append(points, p), append(rows, row)
		}
	}
	for _, word := range o.Labels {
		row, err := dsm.FindRow(v, word)
		if err != nil {
			return nil, nil, err
		}
		add(row, Point{})
	}
	if err := checkCount(len(points)); err != nil || o.Neighbors == 0 {
		return points, rows, err
	}
	lists, err := o.neighbors(ctx, v, rows)
	if err != nil {
		return nil, nil, err
	}
	closeness := map[int]float64{} // of a neighbour to the word whose colour it has
	for group, list := range lists {
		points[group].Group, points[group].Bold = group, true
		for _, n := range list {
			add(n.Row, Point{})
			if best, ok := closeness[n.Row]; pointOf[n.Row] >= len(lists) && (!ok || n.Score > best) {
				points[pointOf[n.Row]].Group, closeness[n.Row] = group, n.Score
			}
		}
	}
	return points, rows, checkCount(len(points))
}

func (o Words) neighbors(ctx context.Context, v dsm.Vectors, rows []int) ([][]similarity.Neighbor, error) {
	index, err := similarity.New(ctx, v, similarity.Cosine)
	if err != nil {
		return nil, err
	}
	queries := make([]similarity.Query, len(rows))
	for i, row := range rows {
		queries[i] = similarity.Row(row)
	}
	return index.Batch(ctx, queries, similarity.Options{K: min(o.Neighbors, MaxPoints), Keep: o.Keep})
}

// pickRows returns some rows of v, in the given order.
func pickRows(ctx context.Context, v dsm.Vectors, rows []int) (dsm.Vectors, error) {
	if space, ok := v.(*dsm.Space); ok {
		return space.Subset(ctx, dsm.ByIndex(rows), nil)
	}
	m, err := dsm.AsMatrix(ctx, v)
	if err != nil {
		return nil, err
	}
	return m.Subset(ctx, dsm.ByIndex(rows), nil)
}

func (o Words) applyLayout(ctx context.Context, points []Point, chosen dsm.Vectors) error {
	model, err := dsm.Pipeline{weighting.Normalize{P: 2}, o.Layout}.Reduce(ctx, chosen)
	if err != nil {
		return fmt.Errorf("chart: the layout: %w", err)
	}
	places := model.Vectors()
	if rows, cols := places.Dims(); rows != len(points) || cols < 2 {
		return fmt.Errorf("chart: the layout gave %d × %d values for %d points in two dimensions", rows, cols, len(points))
	}
	for i := range points {
		points[i].X, points[i].Y = places.At(i, 0), places.At(i, 1)
	}
	return nil
}

// closestPairs pairs each row with the one of the largest positive cosine, and lists no pair twice.
func closestPairs(cosines *mat.Dense) (pairs [][2]int) {
	n, _ := cosines.Dims()
	for i := range n {
		closest, best := -1, 0.0
		for j, cosine := range cosines.RawRowView(i) {
			if j != i && cosine > best {
				closest, best = j, cosine
			}
		}
		if closest >= 0 && !slices.Contains(pairs, [2]int{closest, i}) {
			pairs = append(pairs, [2]int{i, closest})
		}
	}
	return pairs
}
