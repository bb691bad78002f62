package dsm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"

	"github.com/semspace/semspace/internal/npz"
)

// writeFile writes vectors and the model that they come from. Either may be nil.
func writeFile(ctx context.Context, w io.Writer, v Vectors, m Model) error {
	p := &filePlan{taken: map[string]bool{}, arrays: map[arrayIdentity]string{}, cells: map[cellsIdentity]string{}}
	contents := manifest{Format: fileFormat, Version: fileVersion}
	var err error
	if contents.Vectors, err = p.mainVectors(ctx, v); err != nil {
		return err
	}
	if m != nil {
		if contents.Model, err = p.model(ctx, m, "model/", 0); err != nil {
			return fmt.Errorf("dsm: cannot save the model: %w", err)
		}
	}
	text, err := json.MarshalIndent(contents, "", "  ")
	if err != nil {
		return fmt.Errorf("dsm: cannot save the model's options: %w", err)
	}
	if len(text) > largestManifest {
		return fmt.Errorf("dsm: the model's options take %d bytes, past the limit of %d", len(text), largestManifest)
	}
	archive := npz.NewWriter(w)
	if err := archive.AddFile(ctx, manifestName, text); err != nil {
		return err
	}
	for _, member := range p.members {
		if err := archive.Add(ctx, member.name, member.data); err != nil {
			return err
		}
	}
	return archive.Close(fileFormat)
}

// A filePlan lists the members of a file, each shared part once.
type filePlan struct {
	members []plannedMember
	taken   map[string]bool
	arrays  map[arrayIdentity]string
	cells   map[cellsIdentity]string
	vocabs  []*Vocab
}

type plannedMember struct {
	name string
	data npz.Data
}

type cellsIdentity struct {
	offsets *int
	values  arrayIdentity
}

func (p *filePlan) add(name string, data npz.Data) {
	p.members, p.taken[name] = append(p.members, plannedMember{name, data}), true
}

// mainVectors puts v where SciPy and NumPy users look for it.
func (p *filePlan) mainVectors(ctx context.Context, v Vectors) (*vectorsEntry, error) {
	entry, err := p.vectors(ctx, v, "")
	if entry != nil {
		p.labelsForNumPy("row_labels", v.RowLabels())
		p.labelsForNumPy("col_labels", v.ColLabels())
	}
	// No array of a step may pass for one of these.
	for _, name := range []string{"vectors", "row_labels", "col_labels", "format", "shape", "_is_array", offsetsMember, columnsMember, valuesMember} {
		p.taken[name] = true
	}
	return entry, err
}

// labelsForNumPy adds a copy of the labels as an array of str, unless padding
// them all to the longest would bloat the file. Loading does not use it.
func (p *filePlan) labelsForNumPy(name string, v *Vocab) {
	const floor, bytesPerLabel = 64 << 20, 512
	if v == nil {
		return
	}
	if data, ok := npz.Strings(v.labels, max(floor, bytesPerLabel*v.Len())); ok {
		p.add(name, data)
	}
}

var validName = regexp.MustCompile(`^\w+$`)

// model plans m in the given folder. Later steps come first, so that their
// arrays get the bare names.
func (p *filePlan) model(ctx context.Context, m Model, folder string, depth int) (*recordEntry, error) {
	r, err := recordOf(m)
	if err != nil {
		return nil, err
	}
	if depth > deepestSteps {
		return nil, fmt.Errorf("its steps are nested more than %d deep", deepestSteps)
	}
	entry := &recordEntry{
		Kind: r.Kind, Options: r.Options, Steps: make([]*recordEntry, len(r.Steps)),
		Arrays: map[string]string{}, Vocabs: map[string]string{}, Matrices: map[string]*vectorsEntry{},
	}
	for i, step := range slices.Backward(r.Steps) {
		if entry.Steps[i], err = p.model(ctx, step, folder+strconv.Itoa(i)+"/", depth+1); err != nil {
			return nil, err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.Arrays)) {
		a, member := r.Arrays[name], name
		if err := a.values.checkFinite(); err != nil {
			return nil, fmt.Errorf("array %q of step %q: %w", name, r.Kind, err)
		}
		if p.taken[member] {
			member = folder + "arrays/" + name
		}
		entry.Arrays[name] = p.array(a, member)
	}
	for _, name := range slices.Sorted(maps.Keys(r.Vocabs)) {
		if v := r.Vocabs[name]; v != nil {
			entry.Vocabs[name] = p.vocab(v)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.Matrices)) {
		if m := r.Matrices[name]; m != nil {
			entry.Matrices[name] = p.matrix(m, folder+"matrices/"+name+"/")
		}
	}
	entry.Vectors, err = p.vectors(ctx, r.Vectors, folder)
	return entry, err
}

// recordOf returns the record of m if it is fit to be saved.
func recordOf(m Model) (*Record, error) {
	recorder, ok := m.(Recorder)
	if !ok {
		return nil, fmt.Errorf("%T has no Record method: %w", m, errors.ErrUnsupported)
	}
	r, err := recorder.Record()
	if err != nil {
		return nil, err
	}
	if r == nil || r.Kind == "" {
		return nil, fmt.Errorf("the record of %T has no kind", m)
	}
	for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(r.Arrays)), maps.Keys(r.Matrices)) {
		if !validName.MatchString(name) {
			return nil, fmt.Errorf("the name %q in step %q is not made of letters, digits and underscores", name, r.Kind)
		}
	}
	for name, a := range r.Arrays {
		if a.values == nil {
			return nil, fmt.Errorf("array %q of step %q was not made by NewArray", name, r.Kind)
		}
	}
	return r, nil
}

// vectors plans v, which may be nil, in the given folder.
func (p *filePlan) vectors(ctx context.Context, v Vectors, folder string) (*vectorsEntry, error) {
	if isNil(v) {
		return nil, nil
	}
	if IsSparse(v) {
		m, err := AsMatrix(ctx, v)
		if err != nil {
			return nil, err
		}
		return p.matrix(m, folder), nil
	}
	s, err := AsSpace(ctx, v)
	if err != nil {
		return nil, err
	}
	entry := p.frame(s)
	entry.Dense = p.array(NewArray(s.data, s.rows, s.cols), folder+"vectors")
	return entry, nil
}

// frame plans the shape and the labels of v.
func (p *filePlan) frame(v Vectors) *vectorsEntry {
	rows, cols := v.Dims()
	return &vectorsEntry{Rows: rows, Cols: cols, RowLabels: p.vocab(v.RowLabels()), ColLabels: p.vocab(v.ColLabels())}
}

func (p *filePlan) matrix(m *Matrix, folder string) *vectorsEntry {
	entry, cells := p.frame(m), m.cells
	if cells.Offsets == nil {
		cells.Offsets = []int{0} // the zero Matrix
	}
	id := cellsIdentity{&cells.Offsets[0], elementsOf[float64](cells.Values).identity([]int{cells.Rows, cells.Cols})}
	home, ok := p.cells[id]
	if !ok {
		home, p.cells[id] = folder, folder
		p.add(folder+"format", npz.Bytes("csr"))
		p.add(folder+"shape", npz.Numbers([]int64{int64(cells.Rows), int64(cells.Cols)}))
		p.add(folder+offsetsMember, npz.Numbers(cells.Offsets))
		p.add(folder+columnsMember, npz.Numbers(cells.Columns))
		p.add(folder+valuesMember, npz.Numbers(cells.Values))
	}
	entry.Sparse = &home
	if f := m.marginals; f != nil {
		entry.Marginals = &marginalsEntry{
			Rows:  p.array(NewArray(f.Rows), folder+"row_marginals"),
			Cols:  p.array(NewArray(f.Cols), folder+"col_marginals"),
			Total: f.Total,
		}
	}
	return entry
}

// array returns the member that holds a, which gets the given name if it is new.
func (p *filePlan) array(a Array, member string) string {
	id := a.values.identity(a.shape)
	if _, ok := p.arrays[id]; !ok {
		p.arrays[id] = member
		p.add(member, a.values.data(a.shape))
	}
	return p.arrays[id]
}

// vocab returns the folder that holds v, or "" if v is nil.
func (p *filePlan) vocab(v *Vocab) string {
	if v == nil {
		return ""
	}
	folder := func(i int) string { return "labels/" + strconv.Itoa(i) + "/" }
	if i := slices.IndexFunc(p.vocabs, v.Equal); i >= 0 {
		return folder(i)
	}
	var text []byte
	ends := make([]int64, v.Len())
	for i, label := range v.labels {
		text = append(text, label...)
		ends[i] = int64(len(text))
	}
	home := folder(len(p.vocabs))
	p.vocabs = append(p.vocabs, v)
	p.add(home+textMember, npz.Numbers(text))
	p.add(home+endsMember, npz.Numbers(ends))
	return home
}

// isNil reports whether an interface holds nothing or a nil pointer.
func isNil[T any](x T) bool {
	v := reflect.ValueOf(x)
	return !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil()
}
