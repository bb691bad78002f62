// Package format reads and writes the matrix and vector files of other tools.
//
// [ReadFile] and [WriteFile] take the [Format] from the name of the file, and
// handle gzip, xz and zstd (and bzip2, for reading). [Read] and [Write] do the
// same for streams. Text is parsed and printed in parallel.
//
// Word vectors and arrays of float32 are read as a [*dsm.Space]. All else is
// read as a [*dsm.Matrix], which keeps float64 values and stores no zeros.
//
// Nothing is lost in silence. A write that cannot keep the labels fails with
// [ErrLabels], and a file that holds more or less than its header says is an
// error. Memory follows the data that has arrived, not the header's claim.
package format

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/textio"
)

// A Format is a layout of a file. The zero value leaves the choice to the name
// of the file and, where that does not settle it, to the data.
type Format string

// The formats, with the extensions that stand for them.
const (
	NPZ                 Format = "npz"          // .npz: semspace's own, SciPy's sparse matrices, NumPy's archives
	NPY                 Format = "npy"          // .npy: a NumPy array
	MatrixMarket        Format = "mtx"          // .mtx, .mm
	Triplets            Format = "triplets"     // .triplets, .tsv, .csv: a line for each cell
	Table               Format = "table"        // .table, .tsv, .csv: a line for each row
	SVMlight            Format = "svmlight"     // .svmlight, .svm, .libsvm
	UCI                 Format = "uci"          // .uci, docword.*.txt: the UCI bag of words
	SVDLIBCSparseText   Format = "svdlibc-st"   // .st
	SVDLIBCSparseBinary Format = "svdlibc-sb"   // .sb
	SVDLIBCDenseText    Format = "svdlibc-dt"   // .dt
	SVDLIBCDenseBinary  Format = "svdlibc-db"   // .db
	Word2Vec            Format = "word2vec"     // .vec, .w2v: also fastText's text
	Word2VecBinary      Format = "word2vec-bin" // .bin
	GloVe               Format = "glove"        // .glove: word2vec's text without the header
)

// A codec is all that the package knows about one format.
type codec struct {
	format     Format
	extensions string // besides the name of the format
	traits     traits
	read       func(context.Context, *source) (dsm.Vectors, error)
	write      func(context.Context, io.Writer, *output) error
}

type traits int

const (
	holdsRowLabels traits = 1 << iota
	holdsColLabels
	isBinary
	isDense   // it spells out every zero
	isFloat32 // it rounds what it stores

	holdsLabels = holdsRowLabels | holdsColLabels
)

func (c codec) has(t traits) bool { return c.traits&t != 0 }

func codecs() []codec {
	return []codec{
		{NPZ, "", holdsLabels | isBinary, readNPZ, writeNPZ},
		{NPY, "", isBinary | isDense, readNPY, writeNPY},
		{MatrixMarket, "mm", 0, readMatrixMarket, writeMatrixMarket},
		{Triplets, "", holdsLabels, readDelimited, writeTriplets},
		{Table, "", holdsLabels | isDense, readDelimited, writeTable},
		{SVMlight, "svm libsvm", 0, readSVMlight, writeSVMlight},
		{UCI, "", 0, readUCI, writeUCI},
		{SVDLIBCSparseText, "st", 0, readSparseText, writeSparseText},
		{SVDLIBCSparseBinary, "sb", isBinary | isFloat32, readSparseBinary, writeSparseBinary},
		{SVDLIBCDenseText, "dt", isDense, readDenseText, writeDenseText},
		{SVDLIBCDenseBinary, "db", isBinary | isDense | isFloat32, readDenseBinary, writeDenseBinary},
		{Word2Vec, "vec w2v", holdsRowLabels | isDense, readWordText, writeWordText},
		{Word2VecBinary, "bin", holdsRowLabels | isBinary | isDense | isFloat32, readWordBinary, writeWordBinary},
		{GloVe, "", holdsRowLabels | isDense, readWordText, writeWordText},
	}
}

func (f Format) codec() (codec, error) {
	for _, c := range codecs() {
		if c.format == f {
			return c, nil
		}
	}
	return codec{}, fmt.Errorf("unknown format %q; the formats are %s", string(f), formatNames())
}

// Formats returns every format.
func Formats() []Format {
	var all []Format
	for _, c := range codecs() {
		all = append(all, c.format)
	}
	return all
}

func formatNames() string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(Formats()), "[]"), " ", ", ")
}

// UnmarshalText sets f to the format with the given name, in any letter case.
func (f *Format) UnmarshalText(name []byte) error {
	named := Format(strings.ToLower(string(name)))
	if _, err := named.codec(); err != nil && named != "" {
		return err
	}
	*f = named
	return nil
}

// FromName returns the format that a file's name stands for, whatever its
// compression. It returns the zero Format if the name does not settle it, as
// with .txt, and with .csv and .tsv, which may hold triplets or a table.
func FromName(path string) Format {
	ext := extension(path)
	for _, c := range codecs() {
		if ext == string(c.format) || slices.Contains(strings.Fields(c.extensions), ext) {
			return c.format
		}
	}
	if ext == "txt" && strings.HasPrefix(filepath.Base(path), uciPrefix) {
		return UCI
	}
	return ""
}

func extension(path string) string {
	return strings.ToLower(strings.TrimPrefix(filepath.Ext(textio.TrimCompression(path)), "."))
}

func namedDelimited(path string) bool {
	return slices.Contains([]string{"csv", "tsv", "tab"}, extension(path))
}

// A Choice answers a question about a file, or leaves it to the package.
type Choice int

// The choices.
const (
	Auto Choice = iota
	Yes
	No
)

// or returns the answer, which is the given one if c is Auto.
func (c Choice) or(auto bool) bool { return c == Yes || c != No && auto }

// UnmarshalText sets c from "auto", "yes" or "no".
func (c *Choice) UnmarshalText(text []byte) error {
	i := slices.Index([]string{"auto", "yes", "no"}, strings.ToLower(string(text)))
	if i < 0 {
		return fmt.Errorf("%q is not auto, yes or no", text)
	}
	*c = Choice(i)
	return nil
}
