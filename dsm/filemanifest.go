package dsm

import (
	"encoding/json"
	"fmt"
)

const (
	fileVersion  = 1          // rises when older programs would misread a file
	fileFormat   = "semspace" // in the manifest, and the comment of the archive
	manifestName = "manifest.json"

	largestManifest = 64 << 20
	deepestSteps    = 100 // of nesting; it also stops a model that contains itself
)

// A manifest names every array of a file that loading may use, so that one
// which is lost is missed. docs/files.md describes the layout.
type manifest struct {
	Format  string        `json:"format"`
	Version int           `json:"version"`
	Vectors *vectorsEntry `json:"vectors,omitempty"`
	Model   *recordEntry  `json:"model,omitempty"`
}

type recordEntry struct {
	Kind     string                   `json:"kind"`
	Options  json.RawMessage          `json:"options,omitempty"`
	Vectors  *vectorsEntry            `json:"vectors,omitempty"`
	Arrays   map[string]string        `json:"arrays,omitempty"` // member names
	Vocabs   map[string]string        `json:"vocabs,omitempty"` // folders
	Matrices map[string]*vectorsEntry `json:"matrices,omitempty"`
	Steps    []*recordEntry           `json:"steps,omitempty"`
}

type vectorsEntry struct {
	Rows      int             `json:"rows"`
	Cols      int             `json:"cols"`
	Dense     string          `json:"dense,omitempty"`      // the member of a Space
	Sparse    *string         `json:"sparse,omitempty"`     // the folder of a Matrix, "" for the top
	RowLabels string          `json:"row_labels,omitempty"` // folders
	ColLabels string          `json:"col_labels,omitempty"`
	Marginals *marginalsEntry `json:"marginals,omitempty"`
}

type marginalsEntry struct {
	Rows  string  `json:"rows"` // member names
	Cols  string  `json:"cols"`
	Total float64 `json:"total"`
}

// The members in the folder of a matrix, named as SciPy names them, and in that of a vocabulary.
const (
	offsetsMember = "indptr"
	columnsMember = "indices"
	valuesMember  = "data"

	textMember = "text" // all labels, joined
	endsMember = "ends" // where in the text each one ends
)

func parseManifest(text []byte) (manifest, error) {
	// A later version may give the other fields another form, so these come first.
	var stamp struct {
		Format  string
		Version int
	}
	if err := json.Unmarshal(text, &stamp); err != nil || stamp.Format != fileFormat {
		return manifest{}, ErrForeignFile
	}
	if stamp.Version < 1 || stamp.Version > fileVersion {
		return manifest{}, fmt.Errorf("the file has format version %d, but this semspace reads only up to version %d: upgrade it", stamp.Version, fileVersion)
	}
	var m manifest
	if err := json.Unmarshal(text, &m); err != nil {
		return manifest{}, fmt.Errorf("the manifest is damaged: %w", err)
	}
	return m, nil
}
