package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/semspace/semspace/dsm/corpus"
	"github.com/semspace/semspace/internal/textio"
)

// sourceFlags say how to get text out of files.
type sourceFlags struct {
	Format  corpus.Format `placeholder:"NAME" help:"text, jsonl, csv, conllu or vrt. By default each file's extension decides."`
	Field   string        `placeholder:"NAME" help:"The field or column that holds the text in JSON Lines or CSV (default text)."`
	IDField string        `name:"id-field" placeholder:"NAME" help:"The field or column that labels each record."`
	Include []string      `placeholder:"PATTERN" help:"In folders, read only files with such names, as in '*.txt'."`
	Unit    corpus.Unit   `placeholder:"NAME" help:"What makes a document and bounds a window: line, sentence, paragraph, document or file. By default a line, or a record."`
}

func (f sourceFlags) check() error {
	switch f.Format {
	case "", corpus.Plain, corpus.JSONLines, corpus.CSV, corpus.CoNLLU, corpus.Vertical:
		return corpus.Options{Unit: f.Unit}.Validate()
	}
	return fmt.Errorf("unknown --format %q: use text, jsonl, csv, conllu or vrt", f.Format)
}

func (f sourceFlags) sources(ctx context.Context, c *console, paths []string, encoding string) ([]corpus.Source, error) {
	if err := f.check(); err != nil {
		return nil, usageError{err}
	}
	var sources []corpus.Source
	for len(paths) > 0 {
		// Files that follow each other make one source, which reads none of them twice.
		n := slices.Index(paths, stream)
		if n < 0 {
			n = len(paths)
		}
		source := corpus.Files(paths[:n]...)
		if n == 0 {
			stdin, err := c.takeStdin(ctx)
			if err != nil {
				return nil, err
			}
			source, n = corpus.Reader("stdin", stdin), 1
		}
		source.Format, source.Encoding, source.Field, source.IDField, source.Include = f.Format, encoding, f.Field, f.IDField, f.Include
		sources, paths = append(sources, source), paths[n:]
	}
	return sources, nil
}

// countFlags are the options of corpus.Count.
type countFlags struct {
	Kind corpus.Kind `group:"Contexts" default:"term-term" placeholder:"NAME" help:"Rows and columns: term-term (default), document-term, term-document or dependency."`

	Window    positiveInt  `group:"Contexts" placeholder:"N" help:"Words on each side (default 5, but 15 for build)."`
	Decay     corpus.Decay `group:"Contexts" placeholder:"NAME" help:"Weight by distance: flat (default of count), linear (default of build) or harmonic."`
	Side      corpus.Side  `group:"Contexts" placeholder:"NAME" help:"both (default), left or right."`
	Mark      corpus.Mark  `group:"Contexts" placeholder:"NAME" help:"Tell contexts apart by their place: none (default), direction or position."`
	KeepGaps  bool         `group:"Contexts" help:"Let removed words count towards distance."`
	Subsample float64      `group:"Contexts" placeholder:"T" help:"Thin out words whose share of the corpus is above T, such as 1e-4."`

	Split       corpus.Split `group:"Words" placeholder:"NAME" help:"words (default), characters (for scripts without spaces) or spaces (for tokenized text)."`
	KeepCase    bool         `group:"Words" help:"Do not fold case."`
	Verbatim    bool         `group:"Words" help:"Keep the bytes of each word, with no case folding or Unicode normalisation."`
	MinLength   int          `group:"Words" placeholder:"N" help:"Leave out words of fewer characters."`
	DropNumbers bool         `group:"Words" help:"Leave out words without a letter."`
	Phrases     string       `group:"Words" placeholder:"FILE" help:"Multiword terms, one on each line."`
	Lemma       bool         `group:"Words" help:"In annotated text, count lemmas."`
	TagSuffix   bool         `group:"Words" help:"In annotated text, append the part of speech, as in book_NOUN."`
	Tags        []string     `group:"Words" placeholder:"TAG" help:"In annotated text, keep only these parts of speech, as in NOUN,'V*'."`

	MinCount    *int          `group:"Vocabulary" placeholder:"N" help:"Remove words seen less often. The default of count is 1; that of build rises to 5 with the corpus."`
	MaxCount    positiveInt   `group:"Vocabulary" placeholder:"N" help:"Remove words seen more often."`
	MinDocs     int           `group:"Vocabulary" placeholder:"N" help:"Remove words that are in fewer documents."`
	MaxDocShare positiveFloat `group:"Vocabulary" placeholder:"X" help:"Remove words that are in a larger share of the documents."`
	MaxTerms    positiveInt   `group:"Vocabulary" placeholder:"N" help:"Keep only the N most frequent words."`
	StopWords   string        `group:"Vocabulary" placeholder:"FILE" help:"Words to remove, one on each line."`
	Targets     string        `group:"Vocabulary" placeholder:"FILE" help:"The words of the rows, one on each line."`
	Features    string        `group:"Vocabulary" placeholder:"FILE" help:"The words of the columns, one on each line."`
}

// textFlags are what count and build have in common.
type textFlags struct {
	Corpus   []string    `arg:"" help:"Files and folders of text, compressed or not, or - for standard input."`
	Source   sourceFlags `embed:"" group:"Reading text"`
	Encoding string      `group:"Reading text" placeholder:"NAME" help:"An encoding other than UTF-8, such as latin1."`
	Counting countFlags  `embed:""`
}

// inputs returns every path that will be read.
func (t textFlags) inputs() []string {
	f := t.Counting
	return append([]string{f.Phrases, f.StopWords, f.Targets, f.Features}, t.Corpus...)
}

// open checks the flags, reads the word lists and returns what there is to count.
func (t textFlags) open(ctx context.Context, c *console, seed uint64) (o corpus.Options, sources []corpus.Source, err error) {
	f := t.Counting
	o = corpus.Options{
		Kind: f.Kind, Unit: t.Source.Unit, Seed: seed,
		Window: int(f.Window), Decay: f.Decay, Side: f.Side, Mark: f.Mark, KeepGaps: f.KeepGaps, Subsample: f.Subsample,
		MaxCount: int(f.MaxCount), MinDocs: f.MinDocs, MaxDocShare: float64(f.MaxDocShare), MaxTerms: int(f.MaxTerms),
		Lemma: f.Lemma, TagSuffix: f.TagSuffix, Tags: f.Tags,
		Tokenizer: corpus.Tokenizer{Split: f.Split, KeepCase: f.KeepCase, Verbatim: f.Verbatim, MinLength: f.MinLength, DropNumbers: f.DropNumbers},
	}
	if f.MinCount != nil {
		o.MinCount = cmp.Or(*f.MinCount, 1)
	}
	if err := o.Validate(); err != nil {
		return o, nil, usageError{err}
	}
	windows := f.Kind == corpus.TermTerm
	err = checkScope("--kind "+string(f.Kind),
		scoped{"--window", f.Window != 0, windows}, scoped{"--decay", f.Decay != "", windows},
		scoped{"--side", f.Side != "", windows}, scoped{"--mark", f.Mark != "", windows}, scoped{"--keep-gaps", f.KeepGaps, windows})
	if err != nil {
		return o, nil, err
	}
	lists := []*[]string{&o.Phrases, &o.StopWords, &o.Targets, &o.Features}
	for i, path := range t.inputs()[:len(lists)] {
		if *lists[i], err = c.readList(ctx, path, t.Encoding); err != nil {
			return o, nil, err
		}
		if err := t.checkList(*lists[i]); err != nil {
			return o, nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	sources, err = t.Source.sources(ctx, c, t.Corpus, t.Encoding)
	return o, sources, err
}

// checkList refuses entries that were not meant as one term, and would match nothing.
func (t textFlags) checkList(entries []string) error {
	for _, entry := range entries {
		if !utf8.ValidString(entry) && t.Encoding == "" {
			return fmt.Errorf("%.40q is not UTF-8; name the encoding with --encoding", entry)
		}
		if severalFields.MatchString(entry) {
			return fmt.Errorf("%.40q holds several fields; put one term on each line", entry)
		}
	}
	return nil
}

// severalFields passes over a separator between digits, as in 1,000, and one that is a term itself.
var severalFields = regexp.MustCompile(`\t|\pL"?[,;]`)

// readList returns the entries of a file that has one on each line, or nil if path is "".
func (c *console) readList(ctx context.Context, path, encoding string) ([]string, error) {
	if path == "" {
		return nil, nil
	}
	file, err := c.open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	r, err := textio.Decode(file, encoding)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	text, err := io.ReadAll(r)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	var entries []string
	for line := range strings.FieldsFuncSeq(string(text), func(r rune) bool { return r == '\n' || r == '\r' }) {
		if entry := strings.Trim(line, " \t"); entry != "" {
			entries = append(entries, entry)
		}
	}
	if entries == nil {
		return nil, fmt.Errorf("%s: the list is empty", path)
	}
	return entries, nil
}

func (c *console) warnOfSkipped(skipped []corpus.Skip) {
	const mostListed = 5
	for _, skip := range skipped[:min(len(skipped), mostListed)] {
		c.warn("skipped %s: %s", skip.Path, skip.Reason)
	}
	if len(skipped) > mostListed {
		c.warn("skipped %d more files", len(skipped)-mostListed)
	}
}
