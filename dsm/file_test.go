package dsm_test

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
)

// recorded is a model that is nothing but its record.
type recorded struct{ r *dsm.Record }

func (m recorded) Vectors() dsm.Vectors         { return m.r.Vectors }
func (m recorded) Record() (*dsm.Record, error) { return m.r, nil }
func (m recorded) Project(context.Context, mat.Matrix) (dsm.Vectors, error) {
	return nil, errors.ErrUnsupported
}

var recordedDecoders = dsm.Decoders{"test": func(_ context.Context, r *dsm.Record) (dsm.Model, error) { return recorded{r}, nil }}

func valid[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// awkwardMatrix has marginals of its own, and labels that NumPy's strings cannot hold.
func awkwardMatrix() *dsm.Matrix {
	var b dsm.Builder
	b.Add("", "tab\tline\n", 1.5)
	b.Add("caf\xc3", "nul\x00", -1e300)
	b.Add("caf\xc4", "nul", 0)
	return valid(valid(b.Matrix()).WithMarginals(dsm.Marginals{Rows: []float64{1, 2, 3}, Cols: []float64{4, 5, 6}, Total: 0.1}))
}

// nestedModel has every part that a record can have.
func nestedModel() recorded {
	m := awkwardMatrix()
	space := valid(valid(dsm.NewSpace(3, 2, []float32{1, 2, 3, 4, 5, 6})).WithLabels(m.RowLabels(), nil))
	first := recorded{&dsm.Record{
		Kind:     "test",
		Arrays:   map[string]dsm.Array{"values": dsm.NewArray([]int32{7}), "data": dsm.NewArray([]uint8{1, 2}, 2, 1)},
		Vocabs:   map[string]*dsm.Vocab{"rows": valid(dsm.NewVocab(m.RowLabels().Labels()))},
		Matrices: map[string]*dsm.Matrix{"input": m},
	}}
	last := recorded{&dsm.Record{
		Kind: "test", Vectors: space,
		Arrays:   map[string]dsm.Array{"values": dsm.NewArray([]float64{9, 5})},
		Vocabs:   map[string]*dsm.Vocab{},
		Matrices: map[string]*dsm.Matrix{"again": m},
	}}
	return recorded{&dsm.Record{
		Kind: "test", Options: []byte("2"), Vectors: space, Steps: []dsm.Model{first, last},
		Arrays: map[string]dsm.Array{}, Vocabs: map[string]*dsm.Vocab{}, Matrices: map[string]*dsm.Matrix{},
	}}
}

func modelFile(m dsm.Model) []byte {
	var file bytes.Buffer
	return valid(&file, dsm.WriteModel(context.Background(), &file, m)).Bytes()
}

func vectorsFile(v dsm.Vectors) []byte {
	var file bytes.Buffer
	return valid(&file, dsm.WriteVectors(context.Background(), &file, v)).Bytes()
}

func modelIn(file []byte) (dsm.Model, error) {
	return dsm.ReadModel(context.Background(), bytes.NewReader(file), int64(len(file)), recordedDecoders)
}

func vectorsIn(file []byte) (dsm.Vectors, error) {
	return dsm.ReadVectors(context.Background(), bytes.NewReader(file), int64(len(file)))
}

// withManifest returns a file with valid checksums and an edited manifest.
func withManifest(file []byte, edit func(string) string) []byte {
	var edited bytes.Buffer
	w := zip.NewWriter(&edited)
	for _, f := range valid(zip.NewReader(bytes.NewReader(file), int64(len(file)))).File {
		contents := valid(io.ReadAll(valid(f.Open())))
		if f.Name == "manifest.json" {
			contents = []byte(edit(string(contents)))
		}
		valid(valid(w.CreateHeader(&zip.FileHeader{Name: f.Name})).Write(contents))
	}
	return valid(&edited, w.Close()).Bytes()
}

func TestVectorsSurviveAFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "v.npz")
	for _, want := range []dsm.Vectors{awkwardMatrix(), nestedModel().Vectors(), valid(dsm.FromTriplets(0, 4, nil, nil, nil)), valid(dsm.NewSpace(2, 0, []float32{}))} {
		if got := valid(dsm.LoadVectors(t.Context(), valid(path, dsm.SaveVectors(t.Context(), path, want)))); !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, want %+v", got, want)
		}
		if _, err := dsm.LoadModel(t.Context(), path); !errors.Is(err, dsm.ErrNoModel) {
			t.Errorf("loaded as a model: %v", err)
		}
	}
}

func TestModelSurvivesAFileWithSharedPartsStoredOnce(t *testing.T) {
	file := modelFile(nestedModel())
	if got := valid(modelIn(file)); !reflect.DeepEqual(got, nestedModel()) {
		t.Errorf("got %+v", got)
	}
	var names []string
	for _, f := range valid(zip.NewReader(bytes.NewReader(file), int64(len(file)))).File {
		names = append(names, f.Name)
	}
	for name, want := range map[string]int{"vectors.npy": 1, "indptr.npy": 1, "text.npy": 2, " values.npy": 1, " row_labels.npy": 1, " data.npy": 0} {
		if got := strings.Count(" "+strings.Join(names, " "), name); got != want {
			t.Errorf("%q is %d times in %q", name, got, names)
		}
	}
	if !bytes.Equal(modelFile(valid(modelIn(file))), file) {
		t.Error("saving the loaded model gives other bytes")
	}
}

func TestDamagedFileIsRefusedOrUnchanged(t *testing.T) {
	sweep := func(file []byte, loadsUnchanged func([]byte) (bool, error)) {
		for at := range file {
			flipped, zeroed := slices.Clone(file), slices.Clone(file)
			flipped[at] ^= 1 << (at % 8)
			clear(zeroed[at:min(at+4, len(file))])
			for _, damaged := range [][]byte{file[:at], flipped, zeroed} {
				// A file that passed for SciPy's would be read without its labels.
				if same, err := loadsUnchanged(damaged); err == nil && !same || errors.Is(err, dsm.ErrForeignFile) {
					t.Fatalf("damage at byte %d of %d goes unnoticed (%v)", at, len(file), err)
				}
			}
		}
	}
	model, matrix := nestedModel(), awkwardMatrix()
	sweep(modelFile(model), func(file []byte) (bool, error) {
		got, err := modelIn(file)
		return reflect.DeepEqual(got, model), err
	})
	sweep(vectorsFile(matrix), func(file []byte) (bool, error) {
		got, err := vectorsIn(file)
		return reflect.DeepEqual(got, matrix), err
	})
}

func TestVectorsLoadWithoutTheRest(t *testing.T) {
	file := modelFile(nestedModel())
	file[bytes.Index(file, []byte("tab\tline"))] ^= 1 // in the labels of a step's matrix
	if got, err := vectorsIn(file); !reflect.DeepEqual(got, nestedModel().Vectors()) {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := modelIn(file); err == nil || !strings.Contains(err.Error(), "checksum") {
		t.Errorf("the whole model: %v", err)
	}
}

func TestLoadingNamesTheCause(t *testing.T) {
	for _, c := range [][3]string{
		{`"version": 1`, `"version": 2, "model": 7`, "format version 2"},
		{`"test"`, `"topics"`, `no decoder for the model's step of kind "topics"`},
		{`"rows": 3`, `"rows": 4`, "shape [3 2], not [4 2]"},
		{`"semspace"`, `"other"`, "not a semspace file"},
	} {
		file := withManifest(modelFile(nestedModel()), strings.NewReplacer(c[0], c[1]).Replace)
		if _, err := modelIn(file); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("with %s: %v", c[1], err)
		}
	}
}

func TestFailedSaveKeepsTheOldFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "m.npz")
	valid(path, dsm.SaveModel(t.Context(), path, nestedModel()))
	with := func(name string, a dsm.Array) dsm.Model {
		return recorded{&dsm.Record{Kind: "test", Arrays: map[string]dsm.Array{name: a}}}
	}
	cycle := recorded{&dsm.Record{Kind: "test"}}
	cycle.r.Steps = []dsm.Model{cycle}
	for want, m := range map[string]dsm.Model{
		"no Record method": struct{ dsm.Model }{nestedModel()},
		"is nil":           nil,
		"no kind":          recorded{&dsm.Record{}},
		"options":          recorded{&dsm.Record{Kind: "test", Options: []byte("{")}},
		"nested":           cycle,
		"NaN":              with("x", dsm.NewArray([]float64{math.NaN()})),
		"do not fill":      with("x", dsm.NewArray([]float64{1}, 2, 2)),
		"letters":          with("../x", dsm.NewArray([]float64{1})),
	} {
		if err := dsm.SaveModel(t.Context(), path, m); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
	if !bytes.Equal(valid(os.ReadFile(path)), modelFile(nestedModel())) {
		t.Error("the old file has changed")
	}
}

// FuzzLoad changes whole files, and manifests behind valid checksums.
func FuzzLoad(f *testing.F) {
	file := modelFile(nestedModel())
	f.Add(file)
	f.Add(vectorsFile(awkwardMatrix()))
	withManifest(file, func(text string) string { f.Add([]byte(text)); return text })
	f.Fuzz(func(t *testing.T, input []byte) {
		if bytes.HasPrefix(input, []byte("{")) {
			input = withManifest(file, func(string) string { return string(input) })
		}
		_, _ = modelIn(input)
		if v, err := vectorsIn(input); err == nil {
			if again, err := vectorsIn(vectorsFile(v)); !reflect.DeepEqual(again, v) {
				t.Errorf("what was loaded does not survive saving: %v", err)
			}
		}
	})
}

func BenchmarkVectorsFile(b *testing.B) {
	const rows, cols = 54_178, 300
	labels := make([]string, rows)
	for i := range labels {
		labels[i] = fmt.Sprint("word", i)
	}
	space := valid(valid(dsm.NewSpace(rows, cols, make([]float32, rows*cols))).WithLabels(valid(dsm.NewVocab(labels)), nil))
	path := filepath.Join(b.TempDir(), "v.npz")
	valid(path, dsm.SaveVectors(b.Context(), path, space))
	b.Run("write", func(b *testing.B) {
		for b.Loop() {
			valid(0, dsm.WriteVectors(b.Context(), io.Discard, space))
		}
	})
	b.Run("load", func(b *testing.B) {
		for b.Loop() {
			valid(dsm.LoadVectors(b.Context(), path))
		}
	})
}

func ExampleWriteVectors() {
	ctx := context.Background()
	var b dsm.Builder
	b.Add("cat", "purr", 3)
	counts, err := b.Matrix()
	if err != nil {
		panic(err)
	}
	var file bytes.Buffer
	if err := dsm.WriteVectors(ctx, &file, counts); err != nil {
		panic(err)
	}
	loaded, err := dsm.ReadVectors(ctx, bytes.NewReader(file.Bytes()), int64(file.Len()))
	if err != nil {
		panic(err)
	}
	fmt.Println(loaded.RowLabels().Label(0), loaded.At(0, 0))
	// Output: cat 3
}
