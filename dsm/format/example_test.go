package format_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/semspace/semspace/dsm/format"
)

func ExampleRead() {
	sheet := strings.NewReader(`Verbs and their objects

noun;mode;verb;f
cat;written;feed;3
dog;written;feed;5
dog;spoken;walk;2
`)
	ctx := context.Background()
	counts, err := format.Read(ctx, sheet, format.ReadOptions{Row: "noun", Col: "verb", Value: "f"})
	if err != nil {
		log.Fatal(err)
	}
	if err := format.Write(ctx, os.Stdout, counts, format.WriteOptions{Format: format.Table, Separator: ','}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// ,feed,walk
	// cat,3,0
	// dog,5,2
}

func ExampleWrite() {
	ctx := context.Background()
	vectors, err := format.Read(ctx, strings.NewReader("2 2\nup 1 0\ndown 0 -1\n"), format.ReadOptions{})
	if err != nil {
		log.Fatal(err)
	}
	o := format.WriteOptions{Format: format.MatrixMarket}
	fmt.Println(format.Write(ctx, os.Stdout, vectors, o))
	o.DropLabels = true
	if err := format.Write(ctx, os.Stdout, vectors, o); err != nil {
		log.Fatal(err)
	}
	// Output:
	// labels would be lost: this mtx file has no place for row labels; name a side file for them, drop them, or write npz
	// %%MatrixMarket matrix coordinate real general
	// 2 2 2
	// 1 1 1
	// 2 2 -1
}
