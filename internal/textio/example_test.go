package textio_test

import (
	"fmt"
	"io"
	"log"
	"strings"

	"github.com/semspace/semspace/internal/textio"
)

func ExampleDecode() {
	r, err := textio.Decode(strings.NewReader("caf\xe9"), "latin1")
	if err != nil {
		log.Fatal(err)
	}
	text, err := io.ReadAll(r)
	fmt.Println(string(text), err)
	// Output: café <nil>
}
