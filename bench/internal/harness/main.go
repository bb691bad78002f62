package harness

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
)

// Main is the whole of the command, and does not return. The root of scripts holds
// the files that the peers of rows name.
func Main(rows []Row, scripts fs.FS) {
	if encoded := os.Getenv(orderVariable); encoded != "" {
		if err := catch(func() { obey(context.Background(), rows, encoded) }); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		os.Exit(0)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	status := command(ctx, rows, scripts, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	os.Exit(status)
}

// command reads the arguments, does what they ask and returns the exit status.
func command(ctx context.Context, rows []Row, scripts fs.FS, args []string, stdout, stderr io.Writer) int {
	b := &bench{progress: log.New(stderr, "", 0)}
	flags := flag.NewFlagSet("bench", flag.ContinueOnError)
	flags.SetOutput(stderr)
	flags.Usage = func() {
		b.progress.Print("usage: go run ./bench [flags] [row patterns]")
		flags.PrintDefaults()
	}
	flags.IntVar(&b.runs, "runs", 3, "take the median of this many runs")
	flags.StringVar(&b.profile, "cpuprofile", "", "write a profile of our last timed span to this `file`")
	oursOnly := flags.Bool("ours", false, "run no peers")
	peer := flags.String("peer", "", "run only the peers whose name contains this `text`")
	list := flags.Bool("list", false, "list the rows and run nothing")
	cache := flags.String("cache", "", "keep inputs and peers in this `folder` (default semspace-bench in the user's cache)")
	if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
		return 0
	} else if err != nil {
		return 2
	}
	rows, err := choose(rows, flags.Args(), func(p Peer) bool {
		return !*oursOnly && strings.Contains(strings.ToLower(p.Name), strings.ToLower(*peer))
	})
	if err == nil && b.runs < 1 {
		err = errors.New("-runs must be at least 1")
	}
	if err != nil {
		b.progress.Print("bench: ", err)
		return 2
	}
	if *list {
		for _, row := range rows {
			fmt.Fprintln(stdout, row.Name)
		}
		return 0
	}
	if err := catch(func() { b.runAll(ctx, rows, scripts, *cache, stdout) }); err != nil {
		b.progress.Print("bench: ", err)
		return 1
	}
	return 0
}

// choose returns the rows that match any pattern, or all if there is none, each
// with only the peers that are wanted.
func choose(rows []Row, patterns []string, wanted func(Peer) bool) ([]Row, error) {
	for _, pattern := range patterns {
		if !slices.ContainsFunc(rows, func(r Row) bool { return r.matches(pattern) }) {
			return nil, fmt.Errorf("no row matches %q (-list shows the rows, and flags come before patterns)", pattern)
		}
	}
	var chosen []Row
	for _, row := range rows {
		if len(patterns) == 0 || slices.ContainsFunc(patterns, row.matches) {
			row.Peers = slices.DeleteFunc(slices.Clone(row.Peers), func(p Peer) bool { return !wanted(p) })
			chosen = append(chosen, row)
		}
	}
	return chosen, nil
}

// runAll runs rows and prints the table of those that ended, even after a failure.
func (b *bench) runAll(ctx context.Context, rows []Row, scripts fs.FS, cache string, stdout io.Writer) {
	if cache == "" {
		cache = filepath.Join(Must(os.UserCacheDir()), "semspace-bench")
	}
	// Each side runs in a folder of its own, so paths must be absolute.
	cache = Must(filepath.Abs(cache))
	if b.profile != "" {
		b.profile = Must(filepath.Abs(b.profile))
	}
	b.inputDir, b.peers = filepath.Join(cache, "inputs"), condaEnv(filepath.Join(cache, "peers"))
	Do(os.MkdirAll(b.inputDir, 0o777))
	b.workDir = Must(os.MkdirTemp(cache, "run-"))
	defer os.RemoveAll(b.workDir)
	Do(os.CopyFS(b.scriptDir(), scripts))
	needed := packages(rows)
	Do(b.peers.install(ctx, needed, b.progress))

	var results []result
	var failures []error
	for _, row := range rows {
		r, err := b.run(ctx, row)
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", row.Name, err))
			if ctx.Err() != nil {
				break
			}
			continue
		}
		results = append(results, r)
		if !r.ours.accurate() {
			failures = append(failures, fmt.Errorf("%s: %s gave no accurate answer", row.Name, ourName))
		}
	}
	if len(results) > 0 {
		printMachine(stdout, needed, b.peers.versions())
		printTable(stdout, results)
	}
	Do(errors.Join(failures...))
}
