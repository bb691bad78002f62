package weighting

import (
	"math"

	"github.com/semspace/semspace/internal/kernel"
)

// PPMI is on the path of nearly every model, so it has a kernel of its own, which
// computes it as ln O − ln R − ln weight.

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
	counts, out = counts[:len(slots)], out[:len(slots)]
	for k, j := range slots {
		if counts[k] < 0x1p-1022 {
			clear(out)
			return false
		}
		out[k] = logWeights[j]
	}
	kernel.PositiveLogs(out, counts, logR, rounding)
	return true
}
