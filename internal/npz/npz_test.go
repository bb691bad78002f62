package npz

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// npy spells out a file as the format's specification gives it.
func npy(descr, fortran, shape, body string) []byte {
	dict := fmt.Sprintf("{'descr': %s, 'fortran_order': %s, 'shape': %s, }\n", descr, fortran, shape)
	return append(binary.LittleEndian.AppendUint16([]byte("\x93NUMPY\x01\x00"), uint16(len(dict))), dict+body...)
}

func readAs[T Number](t testing.TB, file []byte, size int64) ([]T, error) {
	a, err := Open(bytes.NewReader(file), size)
	if err != nil {
		return nil, err
	}
	return Read[T](t.Context(), a)
}

func TestElementTypesAndOrders(t *testing.T) {
	for _, c := range []struct {
		descr, fortran, shape, body string
		want                        []float64
	}{
		{"|b1", "False", "(2,)", "\x01\x00", []float64{1, 0}},
		{"|i1", "False", "()", "\xff", []float64{-1}},
		{">i2", "False", "(1L, 1L)", "\xff\xfe", []float64{-2}},
		{"<u2", "False", "(1,)", "\xfe\xff", []float64{65534}},
		{">u4", "False", "(1,)", "\x80\x00\x00\x01", []float64{1<<31 + 1}},
		{"<u8", "False", "(1,)", "\x00\x00\x00\x00\x00\x00\x00\x80", []float64{1 << 63}},
		{">f2", "False", "(4,)", "\xc0\x00\x7b\xff\x00\x01\x7c\x00", []float64{-2, 65504, 0x1p-24, math.Inf(1)}},
		{">f4", "False", "(1,)", "\x3f\xc0\x00\x00", []float64{1.5}},
		{"|u1", "True", "(2, 3)", "\x01\x04\x02\x05\x03\x06", []float64{1, 2, 3, 4, 5, 6}},
		{"|u1", "True", "(2, 2, 2)", "\x00\x04\x02\x06\x01\x05\x03\x07", []float64{0, 1, 2, 3, 4, 5, 6, 7}},
		{"<f8", "True", "(0, 3)", "", nil},
	} {
		got, err := readAs[float64](t, npy("'"+c.descr+"'", c.fortran, c.shape, c.body), -1)
		if err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%s %s: %v, %v", c.descr, c.shape, got, err)
		}
	}
}

func TestRefusalsAreCheap(t *testing.T) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for want, file := range map[string][]byte{
		"complex":           npy("'<c16'", "False", "(0,)", ""),
		"pickled":           npy("'|O'", "False", "(0,)", ""),
		"named fields":      npy("[('a', '<f4')]", "False", "(0,)", ""),
		"not supported":     npy("'<M8[ns]'", "False", "(0,)", ""),
		"not numbers":       npy("'<U1'", "False", "(0,)", ""),
		"not whole":         npy("'<f4'", "False", "(0,)", ""),
		"impossible":        npy("'<i4'", "False", "(4294967296, 4294967296)", ""),
		"outside the range": npy("'<u4'", "False", "(1,)", "\x00\x00\x00\x80"),
		"ends after":        npy("'<i4'", "False", "(200000000,)", strings.Repeat("x", 3*chunk)),
		"not a NumPy":       []byte("a,b,c\n1,2,3\n"),
		"within its header": nil,
	} {
		for _, size := range []int64{-1, int64(len(file))} {
			if _, err := readAs[int32](t, file, size); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("want %q, got %v", want, err)
			}
		}
	}
	if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 20<<20 {
		t.Errorf("%d bytes allocated", after.TotalAlloc-before.TotalAlloc)
	}
}

func archiveOf(t testing.TB, members ...Data) []byte {
	var file bytes.Buffer
	w := NewWriter(&file)
	for i, d := range members {
		if err := w.Add(t.Context(), strings.Repeat("a", i+1), d); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(""); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func openIn(t testing.TB, file []byte, name string) *Array {
	archive, err := OpenArchive(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		t.Fatal(err)
	}
	a, err := archive.Open(name)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func TestArchives(t *testing.T) {
	long := make([]float32, 1_300_001)
	for i := range long {
		long[i] = float32(i)
	}
	words := []string{"", "naïve", "caf\xc3", "\ufffd", "a\x00b"}
	labels, _ := Strings(words, 1000)
	stored := archiveOf(t, Bytes("csr"), labels, Numbers(long))

	// archive/zip verifies the sums independently while it copies the members.
	var deflated bytes.Buffer
	from, _ := zip.NewReader(bytes.NewReader(stored), int64(len(stored)))
	to := zip.NewWriter(&deflated)
	for _, f := range from.File {
		if offset, _ := f.DataOffset(); offset%64 != 0 {
			t.Errorf("%s starts at %d", f.Name, offset)
		}
		r, _ := f.Open()
		w, _ := to.Create(f.Name)
		if _, err := io.Copy(w, r); err != nil {
			t.Fatal(err)
		}
	}
	to.Close()

	for _, file := range [][]byte{stored, deflated.Bytes()} {
		format, err1 := openIn(t, file, "a").Text(t.Context())
		texts, err2 := openIn(t, file, "aa").Text(t.Context())
		values, err3 := Read[float32](t.Context(), openIn(t, file, "aaa"))
		if err := errors.Join(err1, err2, err3); err != nil || format[0] != "csr" || !slices.Equal(texts, words) || !slices.Equal(values, long) {
			t.Errorf("read %q, %q, %v", format, texts, err)
		}
	}
	stored[len(stored)/2] ^= 1
	_, direct := Read[float32](t.Context(), openIn(t, stored, "aaa"))
	_, converted := Read[float64](t.Context(), openIn(t, stored, "aaa"))
	for _, err := range []error{direct, converted} {
		if err == nil || !strings.Contains(err.Error(), "checksum") {
			t.Errorf("a changed bit: %v", err)
		}
	}
}

func FuzzArray(f *testing.F) {
	f.Add(npy("'>f2'", "True", "(2, 1, 2)", "12345678"))
	f.Add(npy("'<U1'", "False", "(2,)", "a\x00\x00\x00\x80\xdc\x00\x00"))
	f.Fuzz(func(t *testing.T, file []byte) {
		a, err := Open(bytes.NewReader(file), -1)
		if err != nil {
			return
		}
		if texts, err := a.Text(t.Context()); err == nil && len(texts) != a.Len() {
			t.Errorf("%d texts for shape %v", len(texts), a.Shape)
		}
		if values, err := readAs[float64](t, file, -1); err == nil && len(values) != a.Len() {
			t.Errorf("%d values for shape %v", len(values), a.Shape)
		}
	})
}

func BenchmarkRead(b *testing.B) {
	file := archiveOf(b, Numbers(make([]float32, 1<<24)))
	b.SetBytes(int64(len(file)))
	for b.Loop() {
		if _, err := Read[float32](b.Context(), openIn(b, file, "a")); err != nil {
			b.Fatal(err)
		}
	}
}
