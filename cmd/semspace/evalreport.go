package main

import (
	"bufio"
	"cmp"
	"fmt"
	"strings"

	"github.com/semspace/semspace/eval"
)

// A report is the result of one test. Its JSON has the fields of that kind of test.
type report struct {
	File     string   `json:"file,omitempty"`
	Section  *string  `json:"section,omitempty"`
	Spearman *float64 `json:"spearman,omitempty"`
	Pearson  *float64 `json:"pearson,omitempty"`
	Accuracy *float64 `json:"accuracy,omitempty"`
	Correct  *int     `json:"correct,omitempty"`
	Purity   *float64 `json:"purity,omitempty"`
	Entropy  *float64 `json:"entropy,omitempty"`

	Pairs     int            `json:"pairs,omitempty"`
	Questions int            `json:"questions,omitempty"`
	Words     int            `json:"words,omitempty"`
	Missing   int            `json:"missing"`
	Treatment eval.Treatment `json:"treatment,omitempty"`

	Sections []report    `json:"sections,omitempty"`
	Against  *comparison `json:"against,omitempty"`
	*details

	line string // the same for people
}

type details struct {
	SpearmanInterval []float64 `json:"spearman_interval,omitempty"`
	SpearmanP        *float64  `json:"spearman_p,omitempty"`
	PearsonInterval  []float64 `json:"pearson_interval,omitempty"`
	PearsonP         *float64  `json:"pearson_p,omitempty"`
	AccuracyInterval []float64 `json:"accuracy_interval,omitempty"`
	Unknown          []string  `json:"unknown"`
}

type comparison struct {
	File       string    `json:"file"`
	Pairs      int       `json:"pairs"`
	Spearman   float64   `json:"spearman"`
	Difference float64   `json:"difference"`
	Interval   []float64 `json:"interval"`
	P          float64   `json:"p"`
}

func newReport(file, scores string, c eval.Coverage, items string) report {
	treated := map[eval.Treatment]string{eval.Skip: "skipped", eval.Worst: "counted as worst", eval.Zero: "scored 0"}[c.Treatment]
	return report{
		File: file, Missing: c.Missing, Treatment: c.Treatment, details: &details{Unknown: append([]string{}, c.Unknown...)},
		line: fmt.Sprintf("%s\t%s\t%d %s, %d missing (%s)", file, scores, c.Items, items, c.Missing, treated),
	}
}

func interval(e eval.Estimate) []float64 { return []float64{e.Low, e.High} }

func withInterval(e eval.Estimate) string {
	return fmt.Sprintf("%.4f [%.3f, %.3f]", e.Value, e.Low, e.High)
}

func ratingsReport(file string, result eval.RatingsResult) report {
	rho, pearson := result.Spearman, result.Pearson
	r := newReport(file, fmt.Sprintf("spearman %s p=%.2g\tpearson %s", withInterval(rho.Estimate), rho.P, withInterval(pearson.Estimate)), result.Coverage, "pairs")
	r.Spearman, r.Pearson, r.Pairs = &rho.Value, &pearson.Value, result.Items
	r.SpearmanInterval, r.SpearmanP, r.PearsonInterval, r.PearsonP = interval(rho.Estimate), &rho.P, interval(pearson.Estimate), &pearson.P
	return r
}

func (r report) against(file string, c eval.Comparison) report {
	r.Against = &comparison{file, c.Pairs, c.B, c.Difference.Value, interval(c.Difference), c.P}
	r.line += fmt.Sprintf("\n  against %s\tspearman %.4f to %.4f\tdifference %s p=%.2g\t%d pairs that both have", file, c.A, c.B, withInterval(c.Difference), c.P, c.Pairs)
	return r
}

func answersReport(file string, a eval.Answers, sections []eval.Section) report {
	scores, accuracy := "accuracy "+withInterval(a.Accuracy), &a.Accuracy.Value
	if a.Scored() == 0 {
		scores, accuracy = "accuracy unknown", nil
	}
	r := newReport(file, fmt.Sprintf("%s\t%d right", scores, a.Correct), a.Coverage, "questions")
	r.Accuracy, r.Correct, r.Questions, r.AccuracyInterval = accuracy, &a.Correct, a.Items, interval(a.Accuracy)
	for _, s := range sections {
		part := answersReport("", s.Answers, nil)
		part.Section, part.details, part.Treatment = &s.Name, nil, ""
		r.Sections, r.line = append(r.Sections, part), r.line+"\n  "+cmp.Or(s.Name, "(no section)")+part.line
	}
	return r
}

func categoriesReport(file string, result eval.CategoriesResult) report {
	r := newReport(file, fmt.Sprintf("purity %.4f\tentropy %.4f", result.Purity, result.Entropy), result.Coverage, "words")
	r.Purity, r.Entropy, r.Words = &result.Purity, &result.Entropy, result.Items
	return r
}

func (c *console) printReports(reports []report, detailed bool) error {
	if c.json {
		for i := range reports {
			if r := &reports[i]; !detailed {
				if r.details = nil; r.Treatment == eval.Skip {
					r.Treatment = ""
				}
			}
		}
		return c.printJSON(reports)
	}
	w := bufio.NewWriter(c.results())
	for _, r := range reports {
		fmt.Fprintln(w, r.line)
		if detailed && len(r.Unknown) > 0 {
			fmt.Fprintf(w, "  unknown\t%s\n", strings.Join(r.Unknown, ", "))
		}
	}
	return w.Flush()
}
