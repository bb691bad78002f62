package harness

import (
	"bufio"
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime/debug"
	"runtime/pprof"
	"slices"
	"time"
)

// A Trial is one side's turn at a row: the place where it finds its inputs and
// leaves its answer.
type Trial struct {
	Ctx    context.Context `json:"-"`
	Name   string          // of the side
	Inputs []string        // the paths of the row's inputs
	Dir    string          // the side's own folder, and its working directory while it runs
	// Peers are the row's peers that have answered: those before this side while it
	// runs, and all of them when it is checked. There are none under -ours.
	Peers []*Trial

	warm    bool
	profile string
}

// The bounds on the repeats of a warm job. The scripts' timers have the same.
const minRepeats, maxRepeats = 3, 100_000

// Time runs job as the timed span; call it once. What comes before it counts only
// towards peak memory. What comes after it counts for nothing, and runs only when
// the answer is wanted: in the other runs Time ends the process.
func (t *Trial) Time(job func()) {
	debug.FreeOSMemory() // the garbage of loading is not the job's
	if t.profile != "" {
		Do(pprof.StartCPUProfile(Must(os.Create(t.profile))))
	}
	var seconds []float64
	begin := time.Now()
	for range maxRepeats {
		start := time.Now()
		job()
		seconds = append(seconds, time.Since(start).Seconds())
		if !t.warm || len(seconds) >= minRepeats && time.Since(begin) >= time.Second {
			break
		}
	}
	pprof.StopCPUProfile()

	fmt.Println(timedMark, median(seconds))
	if _, err := os.Stdin.Read(make([]byte, 1)); err != nil {
		os.Exit(0)
	}
}

// Number is the type of an element of an answer.
type Number interface {
	~int | ~int32 | ~int64 | ~float32 | ~float64
}

// Save stores an array as part of the answer. All languages write little-endian
// float64, so that one check reads them all.
func Save[T Number](t *Trial, name string, data []T) {
	f := Must(os.Create(t.arrayPath(name)))
	defer f.Close()
	w := bufio.NewWriterSize(f, 1<<20)
	for _, v := range data {
		Must(w.Write(binary.LittleEndian.AppendUint64(w.AvailableBuffer(), math.Float64bits(float64(v)))))
	}
	Do(w.Flush())
}

// Load returns an array that the side has saved. A matrix comes row by row.
func (t *Trial) Load(name string) []float64 {
	raw := Must(os.ReadFile(t.arrayPath(name)))
	data := make([]float64, len(raw)/8)
	Must(binary.Decode(raw, binary.LittleEndian, data))
	return data
}

func (t *Trial) arrayPath(name string) string { return filepath.Join(t.Dir, name+".f64") }

func median(x []float64) float64 {
	x = slices.Sorted(slices.Values(x))
	return (x[(len(x)-1)/2] + x[len(x)/2]) / 2
}
