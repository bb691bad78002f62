package harness

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A side prints timedMark and its seconds when the timed span ends, and then reads
// its standard input. While it waits the harness takes its peak memory, in the same
// way for every language. A line asks it for its answer; the end of input, to exit.
const timedMark = "bench-timed"

// The variables that tell a process its part.
const (
	orderVariable = "SEMSPACE_BENCH_ORDER" // an order, for this program run as a side
	warmVariable  = "SEMSPACE_BENCH_WARM"  // set if the row is warm, for a script
)

// An order tells this program which side to be.
type order struct {
	Row     string
	Trial   *Trial
	Profile string
}

// obey runs the side that an encoded order names.
func obey(ctx context.Context, rows []Row, encoded string) {
	var o order
	Do(json.Unmarshal([]byte(encoded), &o))
	row := rows[slices.IndexFunc(rows, func(r Row) bool { return r.Name == o.Row })]
	sides := row.sides()
	side := sides[slices.IndexFunc(sides, func(p Peer) bool { return p.Name == o.Trial.Name })]
	o.Trial.Ctx, o.Trial.warm, o.Trial.profile = ctx, row.Warm, o.Profile
	side.Go(o.Trial)
}

// command returns the process that runs one side of a row.
func (b *bench) command(ctx context.Context, row Row, side Peer, t *Trial) (*exec.Cmd, error) {
	var cmd *exec.Cmd
	if side.Go != nil {
		o := order{Row: row.Name, Trial: t}
		if side.Name == ourName {
			o.Profile = b.profile
		}
		encoded, errOrder := json.Marshal(o)
		self, errSelf := os.Executable()
		if err := errors.Join(errOrder, errSelf); err != nil {
			return nil, err
		}
		cmd = exec.CommandContext(ctx, self)
		cmd.Env = append(os.Environ(), orderVariable+"="+string(encoded))
	} else {
		words := strings.Fields(side.Script)
		script := []string{filepath.Join(b.scriptDir(), words[0])}
		cmd = b.peers.command(ctx, side.language(), slices.Concat(script, t.Inputs, words[1:]))
		cmd.Env = append(cmd.Env, "SEMSPACE_BENCH_SCRIPTS="+b.scriptDir())
		if row.Warm {
			cmd.Env = append(cmd.Env, warmVariable+"=1")
		}
	}
	cmd.Dir = t.Dir
	return cmd, nil
}

// A measurement is what one run cost.
type measurement struct {
	seconds float64
	peakMiB int // 0 if unknown
}

// measure runs a side to its end.
func measure(cmd *exec.Cmd, wantAnswer bool) (m measurement, err error) {
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdin, errIn := cmd.StdinPipe()
	stdout, errOut := cmd.StdoutPipe()
	if err := errors.Join(errIn, errOut); err != nil {
		return m, err
	}
	if err := cmd.Start(); err != nil {
		return m, err
	}
	errTime := errors.New("it timed nothing")
	for lines := bufio.NewReader(stdout); ; {
		line, err := lines.ReadString('\n')
		if err != nil {
			break
		}
		// A peer's progress bar may have left the line open.
		if _, seconds, ok := strings.Cut(line, timedMark); ok {
			m.seconds, errTime = strconv.ParseFloat(strings.TrimSpace(seconds), 64)
			m.peakMiB = peakMiB(cmd.Process.Pid)
			if wantAnswer {
				fmt.Fprintln(stdin)
			}
			stdin.Close()
		}
	}
	if err := cmd.Wait(); err != nil {
		return m, fmt.Errorf("%w\n%s", err, cmp.Or(strings.TrimSpace(stderr.String()), "no message"))
	}
	return m, errTime
}

// peakMiB returns the most memory that a live process has held, or 0 on systems
// other than Linux. The figure from getrusage will not do: a child inherits its
// parent's.
func peakMiB(pid int) int {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kib int
	if _, err := fmt.Sscan(rest, &kib); err != nil {
		return 0
	}
	return (kib + 1023) / 1024
}
