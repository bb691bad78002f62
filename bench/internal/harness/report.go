package harness

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sys/cpu"
)

// printMachine names the processor and the versions of the given packages.
func printMachine(w io.Writer, packages []string, versions map[string]string) {
	fmt.Fprintf(w, "Processor: %s, %d cores. %s %s/%s.\n", processor(), runtime.NumCPU(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	if len(packages) > 0 {
		var named []string
		for _, p := range slices.Concat(packages, []string{"libopenblas", "mkl"}) {
			if v := versions[p]; v != "" {
				named = append(named, p+" "+v)
			}
		}
		fmt.Fprintf(w, "Peers: %s.\n", strings.Join(named, ", "))
	}
	fmt.Fprintln(w)
}

// processor describes the processor. Virtual machines often give a name as vague as
// "AMD EPYC", so the family, the model and the vector width are part of it.
func processor() string {
	info, _ := os.ReadFile("/proc/cpuinfo") // Linux only
	field := func(name string) string {
		if m := regexp.MustCompile(`(?m)^` + name + `\s*: (.+)$`).FindSubmatch(info); m != nil {
			return string(m[1])
		}
		return ""
	}
	name := cmp.Or(field("model name"), runtime.GOARCH)
	if family := field("cpu family"); family != "" {
		name += fmt.Sprintf(" (family %s, model %s)", family, field("model"))
	}
	switch {
	case cpu.X86.HasAVX512F:
		name += " with AVX-512"
	case cpu.X86.HasAVX2:
		name += " with AVX2"
	}
	return name
}

// printTable writes results as Markdown, with one line for each side.
func printTable(w io.Writer, results []result) {
	fmt.Fprintln(w, "| row | side | time | ratio | target | accuracy | peak memory |")
	fmt.Fprintln(w, "|---|---|--:|--:|---|---|--:|")
	for _, r := range results {
		rival := r.rival()
		printLine(w, r.row.Name, r.ours, r.ratio(rival), r.targets(rival))
		for _, o := range r.peers {
			printLine(w, "", o, "", "")
		}
	}
}

func printLine(w io.Writer, row string, o *outcome, ratio, target string) {
	var time, accuracy, memory string
	switch {
	case o.err != nil:
		message := o.err.Error()
		accuracy = "**failed:** " + message[strings.LastIndexByte(message, '\n')+1:]
	case !o.verdict.OK:
		accuracy = "**inaccurate:** " + o.verdict.Detail
	default:
		accuracy = o.verdict.Detail
	}
	if len(o.seconds) > 0 {
		time = formatSeconds(o.time())
	}
	if o.peakMiB > 0 {
		memory = fmt.Sprintf("%d MiB", o.peakMiB)
	}
	fmt.Fprintf(w, "| %s | %s | %s | %s | %s | %s | %s |\n",
		row, o.trial.Name, time, ratio, target, strings.ReplaceAll(accuracy, "|", `\|`), memory)
}

// rival returns the fastest accurate peer, or failing that the fastest that ran, or nil.
func (r result) rival() *outcome {
	var best *outcome
	for _, o := range r.peers {
		if o.err != nil {
			continue
		}
		if best == nil || o.accurate() && !best.accurate() || o.accurate() == best.accurate() && o.time() < best.time() {
			best = o
		}
	}
	return best
}

// ratio says how many times faster our side is. A wrong answer earns none.
func (r result) ratio(rival *outcome) string {
	if rival == nil || !r.ours.accurate() {
		return ""
	}
	s := fmt.Sprintf("**%.2f×**", rival.time()/r.ours.time())
	if !rival.accurate() {
		s += " (no peer is accurate)"
	}
	return s
}

// targets lists the targets of the row, and whether each was met if that is known.
func (r result) targets(rival *outcome) string {
	var list []string
	add := func(target string, known bool, met func() bool) {
		switch {
		case !r.ours.accurate() || known && !met():
			target += " **missed**"
		case known:
			target += " met"
		}
		list = append(list, target)
	}
	peak := r.ours.peakMiB
	if r.row.Target > 0 {
		add(fmt.Sprintf("%g×", r.row.Target), rival != nil, func() bool { return rival.time() >= r.row.Target*r.ours.time() })
	}
	if r.row.MaxMemory > 0 {
		add(fmt.Sprintf("%d MiB", r.row.MaxMemory), peak > 0, func() bool { return peak <= r.row.MaxMemory })
	}
	if r.row.Leaner {
		add("less memory", peak > 0 && rival != nil, func() bool { return peak < rival.peakMiB })
	}
	return strings.Join(list, ", ")
}

// formatSeconds gives three digits and a unit.
func formatSeconds(s float64) string {
	switch {
	case s >= 99.95:
		return fmt.Sprintf("%.0f s", s)
	case s >= 0.9995:
		return fmt.Sprintf("%.3g s", s)
	case s >= 0.9995e-3:
		return fmt.Sprintf("%.3g ms", s*1e3)
	default:
		return fmt.Sprintf("%.3g µs", s*1e6)
	}
}
