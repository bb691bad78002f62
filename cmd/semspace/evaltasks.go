package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/semspace/semspace/eval"
	"github.com/semspace/semspace/internal/textio"
	"github.com/semspace/semspace/similarity"
)

// taskFlags name the tests of eval and sweep, and say how to take them.
type taskFlags struct {
	Similarity []string    `group:"Tests" sep:"none" placeholder:"FILE" help:"Rated pairs: two words and a rating on each line. Every test may be repeated."`
	Choices    []string    `group:"Tests" sep:"none" placeholder:"FILE" help:"Questions: a target, its answer and distractors on each line. Or toefl.qst, with toefl.ans beside it."`
	Analogies  []string    `group:"Tests" sep:"none" aliases:"analogy" placeholder:"FILE" help:"Analogies in the format of word2vec's questions-words.txt."`
	Categories []string    `group:"Tests" sep:"none" placeholder:"FILE" help:"Words to cluster: a word and its class on each line."`
	WordNet    string      `group:"Tests" name:"wordnet" placeholder:"FOLDER" help:"Make synonym questions from the WordNet database in this folder, with --seed."`
	Questions  positiveInt `group:"Tests" placeholder:"N" help:"The number of questions from WordNet (default 500)."`
	Column     string      `group:"Tests" placeholder:"FIELD" help:"The column of the ratings or classes, by its header or its number from 1."`

	Missing       eval.Treatment           `group:"Scoring" placeholder:"NAME" help:"What becomes of items with an unknown word: skip (default), worst or zero."`
	Measure       similarity.Measure       `group:"Scoring" placeholder:"NAME" help:"${measures} (default cosine)."`
	Ranking       similarity.Ranking       `group:"Scoring" placeholder:"NAME" help:"Compare pairs and choices by neighbour rank: forward, backward, mean, geometric or harmonic."`
	ExactWords    bool                     `group:"Scoring" help:"Match words byte for byte, and not whatever their case."`
	AnalogyMethod similarity.AnalogyMethod `group:"Scoring" placeholder:"NAME" help:"3cosadd (default) or 3cosmul."`
	Candidates    positiveInt              `group:"Scoring" placeholder:"N" help:"Limit analogies to the words of the first N rows."`
}

// inputs returns every file that will be read.
func (f taskFlags) inputs() []string {
	paths := slices.Concat(f.Similarity, f.Choices, f.Analogies, f.Categories)
	for _, path := range f.Choices {
		paths = append(paths, answersOf(path))
	}
	return paths
}

func (f taskFlags) options() (eval.Options, error) {
	o := eval.Options{
		Measure: f.Measure, Ranking: f.Ranking, Missing: f.Missing, Verbatim: f.ExactWords,
		Analogy: f.AnalogyMethod, Candidates: int(f.Candidates),
	}
	if err := o.Validate(); err != nil {
		return o, usageError{err}
	}
	return o, checkScope("these tests",
		scoped{"--questions", f.Questions != 0, f.WordNet != ""}, scoped{"--column", f.Column != "", len(f.Similarity)+len(f.Categories) > 0},
		scoped{"--analogy-method", f.AnalogyMethod != "", len(f.Analogies) > 0}, scoped{"--candidates", f.Candidates != 0, len(f.Analogies) > 0})
}

// read returns the tests, each under the path of its file.
func (f taskFlags) read(ctx context.Context, c *console, encoding string, seed uint64) (tasks []eval.Named[eval.Task], err error) {
	o := eval.ReadOptions{Encoding: encoding, Column: f.Column}
	for _, kind := range []struct {
		paths []string
		read  func(r io.Reader, path string) (eval.Task, error)
	}{
		{f.Similarity, func(r io.Reader, _ string) (eval.Task, error) { return eval.ReadRatings(r, o) }},
		{f.Choices, func(r io.Reader, path string) (eval.Task, error) { return readChoices(r, answersOf(path), o) }},
		{f.Analogies, func(r io.Reader, _ string) (eval.Task, error) { return eval.ReadAnalogies(r, o) }},
		{f.Categories, func(r io.Reader, _ string) (eval.Task, error) { return eval.ReadCategories(r, o) }},
	} {
		for _, path := range kind.paths {
			file, err := c.open(ctx, path)
			if err != nil {
				return nil, err
			}
			task, err := kind.read(file, path)
			if err := cmp.Or(err, file.Close()); err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
			tasks = append(tasks, eval.Named[eval.Task]{Name: path, Value: task})
		}
	}
	if f.WordNet == "" {
		return tasks, nil
	}
	questions, err := eval.WordNet{Questions: int(f.Questions), Seed: seed}.Generate(os.DirFS(f.WordNet))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.WordNet, err)
	}
	return append(tasks, eval.Named[eval.Task]{Name: f.WordNet, Value: questions}), nil
}

// answersOf returns the name of the answers to a file of TOEFL questions, or "" for any other.
func answersOf(path string) string {
	extension := filepath.Ext(path)
	if answers, ok := map[string]string{".qst": ".ans", ".QST": ".ANS"}[extension]; ok {
		return strings.TrimSuffix(path, extension) + answers
	}
	return ""
}

func readChoices(r io.Reader, answers string, o eval.ReadOptions) (eval.Choices, error) {
	if answers == "" {
		return eval.ReadChoices(r, o)
	}
	key, err := textio.Open(answers)
	if err != nil {
		return nil, err
	}
	defer key.Close()
	return eval.ReadTOEFL(r, key, o)
}
