package linalg

import "github.com/semspace/semspace/internal/kernel"

// The general product keeps six rows of a in the first-level cache and streams
// a slab of b past them from the second. The slab's size suits a second-level
// cache of 512 KiB with AVX2 and 1 MiB with AVX-512, and sizes near it measure the same.
const (
	slabDepth = 384
	slabTiles = 5
)

// slabCols returns the width of a slab.
func slabCols[T Float]() int {
	if width := kernel.For[T]().TileCols(); width > kernel.Lanes[T]() {
		return slabTiles * width
	}
	return 2 * slabTiles * kernel.Lanes[T]()
}

// Packed is the right-hand side of a product, in the order that the tile kernel
// reads it: by layers of at most slabDepth rows, and within a layer by panels
// one tile wide. Its methods run on one goroutine.
type Packed[T Float] struct {
	rows, cols int
	layerRows  int
	padded     Dense[T]
	buffer     Buffer[T]
}

// Pack returns b, packed.
func Pack[T Float](b Dense[T]) *Packed[T] {
	p := new(Packed[T])
	p.Repack(b)
	return p
}

// Repack replaces the contents of p by b, reusing its memory.
func (p *Packed[T]) Repack(b Dense[T]) {
	p.resize(b.Rows, b.Cols)
	for layer := range p.layers() {
		p.fill(layer, b)
	}
}

func (p *Packed[T]) resize(rows, cols int) {
	p.rows, p.cols = rows, cols
	p.layerRows = max(1, ceilDiv(rows, max(1, ceilDiv(rows, slabDepth))))
	p.padded = p.buffer.Dense(rows, RoundUp(cols, kernel.Lanes[T]()))
}

func (p *Packed[T]) layers() int { return ceilDiv(p.rows, p.layerRows) }

// panel returns the part of a layer that starts at column j.
func (p *Packed[T]) panel(layer, j, tileCols int) Dense[T] {
	top := layer * p.layerRows
	depth := min(p.layerRows, p.rows-top)
	return Wrap(depth, min(tileCols, p.padded.Cols-j), p.padded.Data[top*p.padded.Cols+j*depth:])
}

func (p *Packed[T]) fill(layer int, b Dense[T]) {
	const band = 8 // rows read side by side, few enough for the prefetcher
	tileCols, top := kernel.For[T]().TileCols(), layer*p.layerRows
	for lo := 0; lo < min(p.layerRows, p.rows-top); lo += band {
		for j := 0; j < p.cols; j += tileCols {
			panel := p.panel(layer, j, tileCols)
			for k := lo; k < min(lo+band, panel.Rows); k++ {
				row := panel.Row(k)
				clear(row[copy(row, b.Row(top + k)[j:]):])
			}
		}
	}
}

// Mul sets dst to a·p.
func (p *Packed[T]) Mul(dst, a Dense[T]) {
	p.multiply(dst, rowsOf(a), product{hi: p.cols})
}

// addTransposed adds aᵀ·p to dst, or at least to its upper triangle.
func (p *Packed[T]) addTransposed(dst, a Dense[T], upper bool) {
	p.multiply(dst, strided[T]{a.Data, 1, a.Stride}, product{hi: p.cols, add: true, upper: upper})
}

// strided has element (i, k) at data[i*row+k*col].
type strided[T Float] struct {
	data     []T
	row, col int
}

func rowsOf[T Float](a Dense[T]) strided[T] { return strided[T]{a.Data, a.Stride, 1} }

// product says which part of a product to compute, and how.
type product struct {
	lo, hi int  // columns; lo is a multiple of the tile width
	add    bool // add to the destination instead of replacing it
	upper  bool // tiles below the diagonal may be left out
}

func (p *Packed[T]) multiply(dst Dense[T], a strided[T], job product) {
	const tall = kernel.TileRows
	kernels, slab := kernel.For[T](), slabCols[T]()
	tileCols := kernels.TileCols()
	var edge Buffer[T]
	for left := job.lo; left < job.hi; left += slab {
		for layer := range p.layers() {
			add := job.add || layer > 0
			for i := 0; i < dst.Rows; i += tall {
				rows, from := min(tall, dst.Rows-i), a
				from.data = a.data[i*a.row+layer*p.layerRows*a.col:]
				for j := left; j < min(left+slab, job.hi); j += tileCols {
					b := p.panel(layer, j, tileCols)
					switch cols := min(b.Cols, p.cols-j); {
					case job.upper && j+cols <= i:
					case rows == tall && cols == b.Cols:
						kernels.Tile(dst.Data[i*dst.Stride+j:], dst.Stride, from.data, from.row, from.col, b.Data, b.Rows, cols, add)
					default:
						edgeTile(dst.RowRange(i, i+rows).ColRange(j, j+cols), from, b, add, &edge)
					}
				}
			}
		}
	}
}

// edgeTile computes a tile that hangs over the edge of dst. It goes through the
// same kernel, so that a row's result does not depend on where the row lies.
func edgeTile[T Float](dst Dense[T], a strided[T], b Dense[T], add bool, scratch *Buffer[T]) {
	kernels := kernel.For[T]()
	c := scratch.Dense(kernel.TileRows, b.Cols+b.Rows).Data
	if dst.Rows < kernel.TileRows {
		short := c[kernel.TileRows*b.Cols:]
		for i := range dst.Rows {
			for k := range b.Rows {
				short[i*b.Rows+k] = a.data[i*a.row+k*a.col]
			}
		}
		clear(short[dst.Rows*b.Rows:])
		a = strided[T]{short, b.Rows, 1}
	}
	kernels.Tile(c, b.Cols, a.data, a.row, a.col, b.Data, b.Rows, b.Cols, false)
	for i := range dst.Rows {
		if sums := c[i*b.Cols:][:dst.Cols]; add {
			kernels.Axpy(1, sums, dst.Row(i))
		} else {
			copy(dst.Row(i), sums)
		}
	}
}
