package npz

import (
	"context"
	"hash/crc32"

	"github.com/semspace/semspace/internal/parallel"
)

// readRest fills p with the rest of a stored member, unless p maps that, and
// verifies it. Each worker sums a chunk while it is still in its cache.
func (m *member) readRest(ctx context.Context, p []byte, mapped bool) error {
	const run = 8 * chunk // a huge page, so that workers do not wait on each other's faults
	sums := make([]uint32, (len(p)+run-1)/run)
	err := parallel.Range(ctx, len(p), run, func(_, lo, hi int) error {
		for at := lo; at < hi; at += chunk {
			piece := p[at:min(hi, at+chunk)]
			if !mapped {
				if n, err := m.stored.ReadAt(piece, m.read+int64(at)); n < len(piece) {
					return cutShort(err, "before its last element")
				}
			}
			sums[lo/run] = crc32.Update(sums[lo/run], crc32.IEEETable, piece)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for i, sum := range sums {
		m.sum = joinSums(m.sum, sum, min(run, len(p)-i*run))
	}
	m.read += int64(len(p))
	return m.verify()
}

// joinSums returns the CRC-32 of two runs of bytes from the sum of each and the
// length n of the second. As polynomials, that is first·x⁸ⁿ + second.
func joinSums(first, second uint32, n int) uint32 {
	const x8 = 1 << (31 - 8) // the top bit stands for x⁰
	for power := uint32(x8); n > 0; n, power = n>>1, multiply(power, power) {
		if n&1 == 1 {
			first = multiply(first, power)
		}
	}
	return first ^ second
}

// multiply returns a·b modulo the polynomial of CRC-32.
func multiply(a, b uint32) (product uint32) {
	for ; a != 0; a <<= 1 {
		product ^= b * (a >> 31)
		b = b>>1 ^ crc32.IEEE*(b&1)
	}
	return product
}
