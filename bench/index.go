package main

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/semspace/semspace"
	"github.com/semspace/semspace/bench/internal/harness"
)

const indexQueries = 1000

// documentsInput holds up to n evenly spaced, distinct lines of a text that have ten words or more.
func documentsInput(name string, text *harness.Input, n int) *harness.Input {
	return &harness.Input{
		File: fmt.Sprintf("%s-%d-documents.txt", name, n), From: []*harness.Input{text},
		Build: func(_ context.Context, path string, from []string) error {
			var long, chosen []string
			seen := map[string]bool{}
			for line := range strings.Lines(string(harness.Must(os.ReadFile(from[0])))) {
				if len(strings.Fields(line)) >= 10 && !seen[line] {
					long, seen[line] = append(long, line), true
				}
			}
			for i := range min(n, len(long)) {
				chosen = append(chosen, long[i*len(long)/min(n, len(long))])
			}
			return os.WriteFile(path, []byte(strings.Join(chosen, "")), 0o666)
		},
	}
}

func indexRows() (rows []harness.Row) {
	for _, job := range []string{"build", "search"} {
		rows = append(rows,
			indexRow(job, "dict", documentsInput("dict", dictText, 50_000)),
			indexRow(job, "go", documentsInput("go", goText, 2_000)))
	}
	return rows
}

// indexRow times building an index of rank 300, or answering queries one at a
// time. Each query is every other word of a document, which should be in its top ten.
func indexRow(job, name string, input *harness.Input) harness.Row {
	return harness.Row{
		Name: "index/" + job + "/" + name, Inputs: []*harness.Input{input}, Target: 2,
		Peers: []harness.Peer{
			{Name: "gensim", Script: "index.py gensim " + job, Needs: "gensim"},
			{Name: "scikit-learn", Script: "index.py sklearn " + job, Needs: "scikit-learn"},
		},
		Ours: func(t *harness.Trial) {
			documents, queries := readDocuments(t.Inputs[0])
			var index *semspace.Index
			found := make([]int, len(queries))
			build := func() { index = harness.Must(semspace.NewIndex(t.Ctx, semspace.IndexOptions{}, documents...)) }
			search := func() {
				for i, q := range queries {
					for _, match := range harness.Must(index.Search(t.Ctx, q.Text, 10)) {
						if match.ID == q.ID {
							found[i] = 1
						}
					}
				}
			}
			if job == "build" {
				t.Time(build)
				search()
			} else {
				build()
				t.Time(search)
			}
			harness.Save(t, "found", found)
		},
		Check: func(t *harness.Trial) harness.Verdict {
			recall := func(t *harness.Trial) float64 { return floats.Sum(t.Load("found")) / indexQueries }
			least := 0.25 // a peer counts unless it is broken, but we must match every peer
			for _, peer := range t.Peers {
				if t.Name == "semspace" {
					least = max(least, recall(peer))
				}
			}
			return harness.Verdict{OK: recall(t) >= least, Detail: fmt.Sprintf("%.1f%% in the top ten", 100*recall(t))}
		},
	}
}

func readDocuments(path string) (documents, queries []semspace.Document) {
	for line := range strings.Lines(string(harness.Must(os.ReadFile(path)))) {
		documents = append(documents, semspace.Document{ID: strconv.Itoa(len(documents)), Text: line})
	}
	for i := range indexQueries {
		d := documents[i*len(documents)/indexQueries]
		q := semspace.Document{ID: d.ID}
		for k, word := range strings.Fields(d.Text) {
			if k%2 == 0 {
				q.Text += word + " "
			}
		}
		queries = append(queries, q)
	}
	return documents, queries
}
