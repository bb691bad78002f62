package kernel

import "math"

// PositiveLogs sets y to ln x − (shift + y) where that is above floor, and
// elsewhere to 0, over the length of x. Floor is at least 0, and every x must be
// a positive normal number.
func PositiveLogs(y, x []float64, shift, floor float64) {
	need(y, len(x))
	cellSets[0].positiveLogs(x, y, shift, floor)
}

const (
	logBits      = 10 // leading bits of a mantissa that pick an entry of logTable
	mantissaBits = 52
)

// logTable has ln c for c from 1 to 2 in equal steps. It is never changed.
var logTable = func() (table [1 << logBits]float64) {
	for i := range table {
		table[i] = math.Log(1 + float64(i)/float64(len(table)))
	}
	return table
}()

// positiveLogsGo uses a table, since most of its time would go to math.Log.
func positiveLogsGo(x, y []float64, shift, floor float64) {
	const trailing = 1<<(mantissaBits-logBits) - 1
	y = y[:len(x)]
	for k, v := range x {
		// A number is 2ᵉ·c·(1 + d), with c from the table. For whole numbers up to 2048, d is 0.
		bits := int64(math.Float64bits(v))
		score := float64(bits>>mantissaBits-1023)*math.Ln2 + (logTable[bits>>(mantissaBits-logBits)&(1<<logBits-1)] - (shift + y[k]))
		if rest := bits & trailing; rest != 0 {
			d := float64(rest) / float64(bits&(1<<mantissaBits-1)-rest+1<<mantissaBits)
			score += d + d*d*(d*(1.0/3)-0.5-0.25*(d*d))
		}
		// A mask, since a branch would be mispredicted.
		y[k] = math.Float64frombits(math.Float64bits(score) & uint64(int64(math.Float64bits(floor-score))>>63))
	}
}
