package corpus

import (
	"io"
	"path/filepath"
	"strings"

	"github.com/semspace/semspace/internal/textio"
)

// A Source is text to count. Make one with [Files], [Reader], [Strings] or
// [Documents], and then set the fields if the defaults do not fit. They describe
// files and streams, and have no effect on texts in memory.
//
// Compression with gzip, bzip2, xz or zstd is undone. Lines may end with LF,
// CRLF or CR, and have any length.
type Source struct {
	// Format is that of every file. By default it follows from each file's name.
	Format Format
	// Encoding is a name such as latin1 or shift_jis. A byte order mark overrides
	// it. By default text must be valid UTF-8; naming utf-8 lets stray bytes pass.
	Encoding string
	// Field names the text in each record of JSONLines or CSV. The default is
	// "text". In JSON, a.b is the field b within a.
	Field string
	// IDField names the label of each record. By default that is the file's name
	// and the record's line.
	IDField string
	// Include, if not empty, limits the files in folders to those whose names
	// match one of these patterns, such as *.txt. Neither letter case nor a
	// compression suffix matters.
	Include []string
	// OnSkip, if set, is told of each file that [Counts.Skipped] lists, for callers
	// who never see the counts. It may be called concurrently.
	OnSkip func(Skip)

	paths     []string
	name      string
	reader    io.Reader
	documents []Document
	numbered  bool // the documents go by their numbers
}

// A Document is a text in memory with the label of its row.
type Document struct{ ID, Text string }

// Files returns the text of files, and of everything under folders in the order
// of the names. Links are followed, and no file is read twice. Within folders,
// names that begin with a dot are passed over, and files that cannot hold the
// wanted text, such as pictures, are listed in [Counts.Skipped].
func Files(paths ...string) Source { return Source{paths: paths} }

// Reader returns the text of a stream, which can be counted once. The name
// stands for a file's name in labels, in errors and in choosing the format.
func Reader(name string, r io.Reader) Source { return Source{name: name, reader: r} }

// Documents returns texts in memory.
func Documents(documents ...Document) Source { return Source{documents: documents} }

// Strings returns texts in memory that are labelled by their numbers, from 0.
func Strings(texts ...string) Source {
	documents := make([]Document, len(texts))
	for i, text := range texts {
		documents[i].Text = text
	}
	return Source{documents: documents, numbered: true}
}

// Format is the layout of a file of text.
type Format string

// The formats, with the extensions that choose them.
const (
	Plain     Format = "text"   // any other extension
	JSONLines Format = "jsonl"  // .jsonl, .ndjson, .json: an object on each line
	CSV       Format = "csv"    // .csv, .tsv: a table with a header, and any usual separator
	CoNLLU    Format = "conllu" // .conllu, .conll: Universal Dependencies
	Vertical  Format = "vrt"    // .vrt, .vert: the Corpus Workbench's word, tag and lemma on each line
)

func (s *Source) formatOf(name string) Format {
	if s.Format != "" {
		return s.Format
	}
	switch strings.ToLower(filepath.Ext(textio.TrimCompression(name))) {
	case ".jsonl", ".ndjson", ".json":
		return JSONLines
	case ".csv", ".tsv":
		return CSV
	case ".conllu", ".conll":
		return CoNLLU
	case ".vrt", ".vert":
		return Vertical
	}
	return Plain
}
