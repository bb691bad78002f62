package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/semspace/semspace/dsm"
)

// stream is the file name of standard input and output.
const stream = "-"

// A console is the standard streams of a call.
type console struct {
	stdin          io.Reader // nil once it has been taken
	stdout, stderr io.Writer
	json, quiet    bool
	targets        targets // of the matrix that the call has read

	bar   *progressbar.ProgressBar
	stage string
}

// takeStdin returns standard input, whose reads end when ctx does.
func (c *console) takeStdin(ctx context.Context) (io.Reader, error) {
	if c.stdin == nil {
		return nil, usagef("standard input can be read only once")
	}
	stdin := c.stdin
	c.stdin = nil
	r, w := io.Pipe()
	go func() {
		_, err := io.Copy(w, stdin)
		w.CloseWithError(err)
	}()
	context.AfterFunc(ctx, func() { w.CloseWithError(ctx.Err()) })
	return r, nil
}

// warn writes a line to standard error.
func (c *console) warn(format string, args ...any) {
	c.clearProgress()
	fmt.Fprintf(c.stderr, "semspace: "+format+"\n", args...)
}

// results returns standard output, once no progress bar is in the way.
func (c *console) results() io.Writer {
	c.clearProgress()
	return c.stdout
}

func (c *console) printJSON(result any) error { return encodeJSON(c.results(), result) }

func encodeJSON(w io.Writer, result any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(result)
}

// showProgress returns a context that draws a bar, if standard error is a terminal.
func (c *console) showProgress(ctx context.Context) context.Context {
	if f, ok := c.stderr.(*os.File); c.quiet || !ok || !term.IsTerminal(int(f.Fd())) {
		return ctx
	}
	return dsm.WithProgress(ctx, c.draw)
}

func (c *console) draw(p dsm.Progress) {
	total := int64(-1) // a spinner
	if p.Total > 0 {
		total = max(p.Total, p.Done+1) // a full bar would take no more updates
	}
	if c.bar == nil || p.Stage != c.stage || total < 0 != (c.bar.GetMax64() < 0) {
		c.clearProgress()
		c.stage, c.bar = p.Stage, progressbar.NewOptions64(total,
			progressbar.OptionSetWriter(c.stderr), progressbar.OptionSetDescription(fmt.Sprintf("%-8s", p.Stage)),
			progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionSetSpinnerChangeInterval(0),
			progressbar.OptionSetPredictTime(false), progressbar.OptionSetWidth(30))
	}
	if total > 0 {
		c.bar.ChangeMax64(total)
	}
	_ = c.bar.Set64(p.Done) // a bar that cannot be drawn is no reason to stop
}

func (c *console) clearProgress() {
	if c.bar != nil {
		_ = c.bar.Clear()
		c.bar = nil
	}
}
