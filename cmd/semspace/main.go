// Semspace builds, converts and searches vector spaces. docs/cli.md describes
// its commands, and so does semspace --help.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/semspace/semspace/dsm"
)

// The exit statuses other than 0.
const (
	failedJob = 1
	wrongCall = 2
)

type commandLine struct {
	Build     buildCmd     `cmd:"" help:"Turn text into a model: count, weight and reduce, with good defaults."`
	Count     countCmd     `cmd:"" help:"Turn text into a matrix of counts."`
	Weight    weightCmd    `cmd:"" help:"Weight, select or rescale the cells of a matrix."`
	Reduce    reduceCmd    `cmd:"" help:"Factorize a matrix into a model of few dimensions."`
	Update    updateCmd    `cmd:"" help:"Let a model learn from new documents or rows, without the old ones."`
	Project   projectCmd   `cmd:"" help:"Place new text or new rows in the space of a model."`
	Neighbors neighborsCmd `cmd:"" aliases:"neighbours" help:"List the rows that are most like the given ones."`
	Compare   compareCmd   `cmd:"" help:"Score pairs of words, by any measure or by neighbour rank."`
	Contexts  contextsCmd  `cmd:"" help:"List the contexts that characterise a word, or that two words share."`
	Analogy   analogyCmd   `cmd:"" help:"Answer: A is to B as C is to what?"`
	Topics    topicsCmd    `cmd:"" help:"List, score or draw the topics of a model: its leading terms and documents."`
	Map       mapCmd       `cmd:"" help:"Draw a map of words, or of their neighbourhoods, as SVG or PNG."`
	Eval      evalCmd      `cmd:"" help:"Score vectors against ratings, synonym questions, analogies or categories."`
	Sweep     sweepCmd     `cmd:"" help:"Build and score a model for every combination of some settings."`
	Convert   convertCmd   `cmd:"" help:"Write a matrix or vectors in another format, or parts and sums of them."`
	Info      infoCmd      `cmd:"" help:"Describe a matrix, vectors or a model."`

	JSON    bool        `help:"Print the result as JSON."`
	Quiet   bool        `short:"q" help:"Show neither progress nor a summary."`
	Workers positiveInt `placeholder:"N" help:"Use at most N cores. Results do not depend on it."`
}

func main() {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // under nohup the job goes on
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the program at once
	os.Exit(run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// run carries out one call and returns its exit status.
func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	var line commandLine
	parser := kong.Must(&line, kong.Name("semspace"), kong.Writers(stdout, stderr), choices(),
		kong.Description("Vector spaces from text and from sparse matrices."),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}), kong.WithHyphenPrefixedParameters(true))
	call, err := parser.Parse(args)
	if err != nil {
		fmt.Fprintf(stderr, "semspace: %v\nSee semspace --help.\n", err)
		return wrongCall
	}
	c := &console{stdin: stdin, stdout: stdout, stderr: stderr, json: line.JSON, quiet: line.Quiet}
	ctx = c.showProgress(dsm.WithWorkers(ctx, int(line.Workers)))
	call.BindTo(ctx, (*context.Context)(nil))
	err = call.Run(c)
	c.clearProgress()
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		err = errors.New("interrupted")
	}
	c.warn("%s", strings.TrimPrefix(err.Error(), "semspace: ")) // the root package has the command's name
	if _, ok := errors.AsType[usageError](err); ok {
		return wrongCall
	}
	return failedJob
}

// A usageError is a wrong call that only a command can recognise.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }
