package kernel

import (
	"encoding/binary"

	"github.com/semspace/semspace/internal/mem"
)

// Codes stand for a vector: each element is about a small integer times the
// vector's scale. Their number, the depth, is a multiple of four.
const (
	// PanelRows is the number of rows in a panel.
	PanelRows = 64
	// ScreenQueries is the most queries that one call of [Screen] takes, and the fastest number.
	ScreenQueries = 6
	// RowLimit is the largest magnitude of a row's code.
	RowLimit = 127
	// MaxDepth keeps the products of codes within 32 bits.
	MaxDepth = 1 << 16

	rowZero = 128 // the byte for a row's code of 0
)

// QueryLimit returns the largest magnitude of a query's code.
func QueryLimit() int { return searcher.queryLimit }

// A Panel holds the terms of its rows, indexed by the constants below.
type Panel = [4][PanelRows]float32

// The terms of a row.
const (
	RowScale = iota
	RowBias
	RowLength
	RowError
)

// A Query holds the terms of a query, indexed by the constants below.
type Query = [5]float32

// The terms of a query.
const (
	QueryOffset = iota // as [Offset] returns it
	QueryScale
	QueryLength
	QueryError
	QueryFloor
)

// Bounds are the results of [Screen] for each query and row.
type Bounds struct {
	High   [ScreenQueries][PanelRows]float32
	Passed [ScreenQueries]uint64 // bit i tells whether the bound of row i reaches the query's floor
}

type screenFunc func(high *[ScreenQueries][PanelRows]float32, passed *[ScreenQueries]uint64,
	rows []uint8, panel *Panel, codes []int8, queries []Query, depth int)

// PackRow stores the codes of row i among the PanelRows·depth bytes of its panel.
func PackRow(rows []uint8, i int, codes []int8) {
	bytes := mem.Bytes(codes)
	for k := 0; k < len(bytes); k += 4 {
		binary.LittleEndian.PutUint32(rows[k*PanelRows+4*i:], binary.LittleEndian.Uint32(bytes[k:])^rowZero*0x01010101)
	}
}

// Offset returns the term of a query that makes up for rows being stored without a sign.
func Offset(codes []int8) float32 {
	sum := 0
	for _, c := range codes {
		sum += int(c)
	}
	return float32(-rowZero * sum)
}

// Screen sets the bound of each query and each row of a panel to
//
//	(codes·codes)·RowScale·QueryScale + RowBias + RowLength·QueryError + RowError·QueryLength.
//
// The codes of the queries follow each other.
func Screen(out *Bounds, rows []uint8, panel *Panel, codes []int8, queries []Query) {
	searcher.screen(out, rows, panel, codes, queries)
}

func (s *searchSet) screen(out *Bounds, rows []uint8, panel *Panel, codes []int8, queries []Query) {
	depth := len(rows) / PanelRows
	need(codes, len(queries)*depth)
	if len(queries) == ScreenQueries {
		s.screenSix(&out.High, &out.Passed, rows, panel, codes, queries, depth)
		return
	}
	for q := len(queries) - 1; q >= 0; q-- { // each lands in the first place, and is moved to its own
		s.screenOne(&out.High, &out.Passed, rows, panel, codes[q*depth:], queries[q:q+1], depth)
		if q > 0 {
			out.High[q], out.Passed[q] = out.High[0], out.Passed[0]
		}
	}
}

func screenGo(high *[ScreenQueries][PanelRows]float32, passed *[ScreenQueries]uint64, rows []uint8, panel *Panel, codes []int8, queries []Query, depth int) {
	for q, query := range queries {
		var sums [PanelRows]int32
		for k := 0; k < depth; k += 4 {
			c, step := (*[4]int8)(codes[q*depth+k:]), (*[4 * PanelRows]uint8)(rows[k*PanelRows:])
			c0, c1, c2, c3 := int32(c[0]), int32(c[1]), int32(c[2]), int32(c[3])
			for i := range sums {
				sums[i] += c0*int32(step[4*i]) + c1*int32(step[4*i+1]) + c2*int32(step[4*i+2]) + c3*int32(step[4*i+3])
			}
		}
		passed[q] = 0
		for i, sum := range sums {
			high[q][i] = float32(sum+int32(query[QueryOffset]))*panel[RowScale][i]*query[QueryScale] + panel[RowBias][i] +
				panel[RowLength][i]*query[QueryError] + panel[RowError][i]*query[QueryLength]
			if high[q][i] >= query[QueryFloor] {
				passed[q] |= 1 << i
			}
		}
	}
}
