// Command bench times semspace against the fastest other tools, side by side, and
// checks every answer. README.md in this folder tells how to run it and add to it.
package main

import (
	"embed"
	"io/fs"
	"slices"

	"github.com/semspace/semspace/bench/internal/harness"
)

//go:embed peers/*.py peers/*.R
var embedded embed.FS

// rows lists every row, in the order of the table.
func rows() []harness.Row {
	return slices.Concat(
		svdRows(),
		approximateRows(),
		productRows(),
		projectionRows(),
		nmfRows(),
		searchRows(),
		countRows(),
		weightingRows(),
		algebraRows(),
		formatRows(),
		qualityRows(),
		ldaRows(),
		loadRows(),
		indexRows(),
	)
}

func main() {
	harness.Main(rows(), harness.Must(fs.Sub(embedded, "peers")))
}
