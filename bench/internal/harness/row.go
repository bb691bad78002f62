// Package harness times semspace against other tools, side by side.
//
// A [Row] describes one job. [Main] prepares its inputs, installs its peers, runs
// each side in a process of its own, checks the answers and prints the table.
//
// The functions of a row report failure by panicking, most often through [Must].
// The harness shows that as a failed side and goes on to the next.
package harness

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
)

// A Row is one job that semspace and its peers all do.
type Row struct {
	Name   string   // from general to particular, such as "svd/ppmi/300"
	Inputs []*Input // every side gets their paths, in this order
	Ours   func(*Trial)
	Peers  []Peer
	// Check judges the answer of one side. It is called for every side, ours
	// included, once all have answered.
	Check func(*Trial) Verdict

	Target    float64 // the least ratio of the fastest peer's time to ours, if any
	MaxMemory int     // the most that our side may hold, in MiB, if there is a limit
	Leaner    bool    // our side must hold less memory than the fastest peer
	// Warm is for jobs too short to time once. Every side repeats the job for a
	// second and reports the median.
	Warm bool
}

// A Peer is another way to do the job of a row. It has either Script or Go.
type Peer struct {
	Name string
	// Script is the name of a .py or .R file and its arguments, with spaces
	// between. The script gets the paths of the inputs before those arguments.
	Script string
	Needs  string // the conda-forge packages that Script uses, with spaces between
	Go     func(*Trial)
}

// An Input is a file that is built once and kept in the cache.
type Input struct {
	File string
	From []*Input // what it is made of
	// Build writes the file to path, given the paths of From. If it returns an
	// error nothing is kept, so it is also the place to check the result.
	Build func(ctx context.Context, path string, from []string) error
}

// A Verdict tells whether an answer is as accurate as its row asks, and how accurate.
type Verdict struct {
	OK     bool
	Detail string // the measured figures, in a few words
}

// Must returns v, or fails the side if err is not nil.
func Must[T any](v T, err error) T {
	Do(err)
	return v
}

// Do fails the side if err is not nil.
func Do(err error) {
	if err != nil {
		panic(err)
	}
}

// catch returns the failure of a row's function as an error.
func catch(f func()) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("%v", r)
		}
	}()
	f()
	return nil
}

// ourName is the name of our side in the table.
const ourName = "semspace"

// sides lists the peers and then our side, which can so aim at what they reached.
func (r Row) sides() []Peer {
	return append(slices.Clip(r.Peers), Peer{Name: ourName, Go: r.Ours})
}

// matches reports whether the parts of pattern match the leading parts of the
// row's name, so that "svd/*/10" selects "svd/ppmi/10" but not "svd/ppmi/1000".
func (r Row) matches(pattern string) bool {
	pattern = strings.TrimSuffix(pattern, "/")
	for name := r.Name; name != "."; name = path.Dir(name) {
		if ok, _ := path.Match(pattern, name); ok {
			return true
		}
	}
	return false
}
