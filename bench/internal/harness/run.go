package harness

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
)

// longRun is the time in seconds beyond which a side runs only once.
const longRun = 60

// A bench holds the settings and folders of one run of the command.
type bench struct {
	runs     int
	profile  string
	inputDir string
	workDir  string // removed at the end
	peers    condaEnv
	progress *log.Logger
}

func (b *bench) scriptDir() string { return filepath.Join(b.workDir, "scripts") }

// prepare builds those of the inputs that are not in the cache, and returns the paths of all.
func (b *bench) prepare(ctx context.Context, inputs []*Input) ([]string, error) {
	var paths []string
	for _, in := range inputs {
		path := filepath.Join(b.inputDir, in.File)
		paths = append(paths, path)
		if _, err := os.Stat(path); err == nil {
			continue
		}
		from, err := b.prepare(ctx, in.From)
		if err != nil {
			return nil, err
		}
		b.progress.Printf("building %s", in.File)
		draft := filepath.Join(b.workDir, in.File)
		if err := catch(func() { Do(in.Build(ctx, draft, from)) }); err != nil {
			return nil, fmt.Errorf("building %s: %w", in.File, err)
		}
		if err := os.Rename(draft, path); err != nil {
			return nil, err
		}
	}
	return paths, nil
}

// An outcome is how one side did at a row.
type outcome struct {
	trial   *Trial
	seconds []float64
	peakMiB int
	verdict Verdict
	err     error
}

func (o *outcome) time() float64 { return median(o.seconds) }

// accurate reports whether the side ran and its answer passed the check.
func (o *outcome) accurate() bool { return o.err == nil && o.verdict.OK }

// A result is a row with the outcomes of its sides.
type result struct {
	row   Row
	ours  *outcome
	peers []*outcome
}

// run gives the sides of a row their turns. The first round's answers are checked;
// later rounds only add times, for the sides that were accurate and not too slow.
func (b *bench) run(ctx context.Context, row Row) (result, error) {
	inputs, err := b.prepare(ctx, row.Inputs)
	if err != nil {
		return result{}, err
	}
	answers := filepath.Join(b.workDir, "answers")
	defer os.RemoveAll(answers)

	sides := row.sides()
	outcomes := make([]*outcome, len(sides))
	var answered []*Trial
	for i, side := range sides {
		t := Trial{Ctx: ctx, Name: side.Name, Inputs: inputs, Dir: filepath.Join(answers, strconv.Itoa(i))}
		if err := os.MkdirAll(t.Dir, 0o777); err != nil {
			return result{}, err
		}
		own := t
		own.Peers = slices.Clone(answered)
		outcomes[i] = &outcome{trial: &own}
		b.turn(ctx, row, side, outcomes[i])
		if outcomes[i].err == nil && side.Name != ourName {
			answered = append(answered, &t)
		}
	}
	for _, o := range outcomes {
		if o.err == nil && ctx.Err() == nil {
			t := *o.trial
			t.Peers = answered
			o.err = catch(func() { o.verdict = row.Check(&t) })
		}
	}
	for range b.runs - 1 {
		for i, o := range outcomes {
			if o.accurate() && o.seconds[0] <= longRun {
				b.turn(ctx, row, sides[i], o)
			}
		}
	}
	last := len(sides) - 1
	return result{row, outcomes[last], outcomes[:last]}, context.Cause(ctx)
}

// turn runs a side once and adds the cost to its outcome.
func (b *bench) turn(ctx context.Context, row Row, side Peer, o *outcome) {
	debug.FreeOSMemory() // leave the machine to the side
	var m measurement
	cmd, err := b.command(ctx, row, side, o.trial)
	if err == nil {
		m, err = measure(cmd, len(o.seconds) == 0)
	}
	if o.err = err; err != nil {
		if !errors.Is(ctx.Err(), context.Canceled) {
			b.progress.Printf("%s: %s failed: %v", row.Name, side.Name, err)
		}
		return
	}
	o.seconds = append(o.seconds, m.seconds)
	o.peakMiB = max(o.peakMiB, m.peakMiB)
	b.progress.Printf("%s: %s: %s", row.Name, side.Name, formatSeconds(m.seconds))
}
