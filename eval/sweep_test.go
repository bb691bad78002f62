package eval

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/corpus"
	"github.com/semspace/semspace/randproj"
	"github.com/semspace/semspace/svd"
	"github.com/semspace/semspace/weighting"
)

// drift is text in which words with close numbers stand close together.
func drift(seed uint64) corpus.Source {
	random := rand.New(rand.NewPCG(seed, 1))
	var text strings.Builder
	for range 300 {
		topic := random.IntN(30)
		for range 8 {
			fmt.Fprintf(&text, "w%d ", topic+random.IntN(10))
		}
		text.WriteByte('\n')
	}
	return corpus.Strings(text.String())
}

// A watched reducer is PPMI that tells when it runs.
type watched func()

func (w watched) MarshalJSON() ([]byte, error) { return []byte("null"), nil }

func (w watched) Reduce(ctx context.Context, a mat.Matrix) (dsm.Model, error) {
	w()
	return weighting.PPMI{}.Reduce(ctx, a)
}

func testSweep(onWeighting func()) Sweep {
	var ratings Ratings
	for i := 1; i < 30; i++ {
		ratings = append(ratings, Pair{"w5", fmt.Sprint("w", 5+i), -float64(i)})
	}
	return Sweep{
		Windows: []int{1, 4}, Ranks: []int{2, 8}, Powers: []float64{0, 1}, Skips: []int{0, 2},
		Weightings: []Named[dsm.Reducer]{{"ppmi", watched(onWeighting)}},
		Reducers:   []Named[dsm.Reducer]{{"svd", svd.Exact{Tol: 1e-9}}, {"ri", randproj.Projection{}}, {"none", dsm.Pipeline{}}},
		Tasks:      []Named[Task]{{"ratings", ratings}, {"choices", Choices{{"w9", "w10", []string{"w20"}}, {"w9", "x", []string{"w1"}}}}},
	}
}

func TestSweepAgreesWithSeparateFits(t *testing.T) {
	weightings := 0
	s := testSweep(func() { weightings++ })
	trials := must(s.Run(t.Context(), drift(1)))
	if len(trials) != 2*(6+2+1) || weightings != 2 {
		t.Fatalf("%d trials took %d weightings", len(trials), weightings)
	}
	for _, trial := range trials {
		reducer := map[string]dsm.Reducer{
			"svd": svd.Exact{Rank: trial.Rank, Power: &trial.Power, Skip: trial.Skip, Tol: 1e-9},
			"ri":  randproj.Projection{Dims: trial.Rank}, "none": weighting.Normalize{},
		}[trial.Reducer]
		counts := must(corpus.Count(t.Context(), corpus.Options{Window: trial.Window}, drift(1)))
		e := evaluator(must(dsm.Pipeline{weighting.PPMI{}, reducer}.Fit(t.Context(), counts.Matrix)).Vectors(), Options{})
		for i, task := range s.Tasks {
			want, c, err := task.Value.Score(t.Context(), e)
			if got := trial.Scores[i]; err != nil || !near(got.Value, want, 1e-9) || got.Missing != c.Missing {
				t.Errorf("%+v: got %+v, want %v (%v)", trial.Setting, got, want, err)
			}
		}
	}
}

func TestSweepResumes(t *testing.T) {
	weightings := 0
	s := testSweep(func() { weightings++ })
	want := must(s.Run(t.Context(), drift(1)))

	s.Journal = filepath.Join(t.TempDir(), "journal")
	ctx, cancel := context.WithCancel(t.Context())
	ctx = dsm.WithProgress(ctx, func(p dsm.Progress) {
		if p.Stage == "sweep" && p.Done == 12 {
			cancel()
		}
	})
	if trials, err := s.Run(ctx, drift(1)); len(trials) != 12 || !errors.Is(err, context.Canceled) {
		t.Fatalf("%d trials, %v", len(trials), err)
	}
	if err := os.Truncate(s.Journal, must(os.Stat(s.Journal)).Size()-9); err != nil {
		t.Fatal(err)
	}
	for _, needed := range []int{1, 0} {
		weightings = 0
		if got := must(s.Run(t.Context(), drift(1))); !reflect.DeepEqual(got, want) || weightings != needed {
			t.Errorf("resuming took %d weightings, not %d, and gave %v", weightings, needed, got)
		}
	}

	again := func(change string, text corpus.Source) {
		weightings = 0
		if must(s.Run(t.Context(), text)); weightings != 2 {
			t.Errorf("the journal answers for %s", change)
		}
	}
	again("another corpus", drift(2))
	s.Options.Missing = Worst
	again("other options", drift(1))
	s.Tasks[0].Value.(Ratings)[0].Rating = -50
	again("other ratings", drift(1))
	s.Reducers[0].Value = svd.Exact{Tol: 1e-3}
	again("another reducer", drift(1))
}

func TestSweepRefusesBadInput(t *testing.T) {
	notes := filepath.Join(t.TempDir(), "notes.txt")
	if err := os.WriteFile(notes, []byte("mine"), 0o666); err != nil {
		t.Fatal(err)
	}
	for cause, change := range map[string]func(*Sweep){
		"not the journal": func(s *Sweep) { s.Journal = notes }, "needs a task": func(s *Sweep) { s.Tasks = nil },
		"at least 1": func(s *Sweep) { s.Ranks = []int{0} }, "leaves nothing": func(s *Sweep) { s.Skips = []int{8} },
		"window": func(s *Sweep) { s.Windows = []int{2, -1} }, "is nil": func(s *Sweep) { s.Reducers[1].Value = nil },
	} {
		s := testSweep(func() { t.Errorf("%s: work has begun", cause) })
		change(&s)
		if _, err := s.Run(t.Context(), drift(1)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: %v", cause, err)
		}
	}
	if text := must(os.ReadFile(notes)); string(text) != "mine" {
		t.Errorf("the file now holds %q", text)
	}
}
