package table_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/semspace/semspace/internal/table"
)

// The separator is found from the text.
func ExampleNewReader() {
	r, err := table.NewReader(strings.NewReader("noun;verb;f\r\ndog;bark;7\r\ncat;purr;5\r\n"), table.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%c\n", r.Separator())
	// Output: ;
}
