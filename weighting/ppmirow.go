package weighting

import "math"

// PPMI is on the path of nearly every model, and most of its time would go to
// math.Log. So it is computed as ln O − ln R − ln weight, with ln O from a table.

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

// logsOfWeights prepares the argument of ppmiRow. Nothing passes a weight of 0.
func logsOfWeights(weights []float64) []float64 {
	logs := make([]float64, len(weights))
	for j, weight := range weights {
		if logs[j] = math.MaxFloat64; weight > 0 {
			logs[j] = math.Log(weight)
		}
	}
	return logs
}

// ppmiRow is [measure.scoreRow] for sparse PMI, to within rounding. It leaves
// the row to the general code, and reports false, if a count is negative or subnormal.
func ppmiRow(logWeights []float64, logR float64, slots []int32, counts, out []float64) bool {
	const trailing = 1<<(mantissaBits-logBits) - 1
	counts, out = counts[:len(slots)], out[:len(slots)]
	for k, j := range slots {
		// A count is 2ᵉ·c·(1 + x), with c from the table. For whole numbers up to 2048, x is 0.
		count := int64(math.Float64bits(counts[k]))
		if count < 1<<mantissaBits {
			clear(out)
			return false
		}
		score := float64(count>>mantissaBits-1023)*math.Ln2 + (logTable[count>>(mantissaBits-logBits)&(1<<logBits-1)] - (logR + logWeights[j]))
		if rest := count & trailing; rest != 0 {
			x := float64(rest) / float64(count&(1<<mantissaBits-1)-rest+1<<mantissaBits)
			score += x + x*x*(x*(1.0/3)-0.5-0.25*(x*x))
		}
		// A score up to rounding becomes 0, by a mask since a branch would be mispredicted.
		out[k] = math.Float64frombits(math.Float64bits(score) & uint64(int64(math.Float64bits(rounding-score))>>63))
	}
	return true
}
